import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { mockApi } from "../support/mock-api.js";
import { build, makeFolder, read, snapshot, toolwright, writeFiles } from "../support/project.js";
import { connect, errorCodeOf } from "../support/wire.js";

const STOCK = {
  "api/stock.yaml": `
openapi: 3.0.3
info: { title: Stock API, version: "2" }
servers: [{ url: "https://{zone}.example.com/v2", variables: { zone: { default: eu } } }]
security: [{ key: [] }]
tags: [{ name: Bins, description: Bins and boxes. }]
components:
  securitySchemes:
    key: { type: apiKey, in: query, name: api key }
    digest: { type: http, scheme: digest }
paths:
  /bins:
    get:
      operationId: listBins
      tags: [Bins]
      parameters:
        - { name: size, in: query, explode: false, schema: &sizes { type: array, items: { type: string } } }
        - { name: also, in: query, schema: *sizes }
        - { name: weight<, in: query, schema: { type: number } }
        - { name: weight>, in: query, schema: { type: number } }
        - { name: "tag[]", in: query, schema: *sizes }
        - { name: where, in: query, style: deepObject, schema: { type: object } }
        - { name: X-Version, in: header, required: true, schema: { type: string, default: "7" } }
  /bins/{code}: { $ref: "parts/bin path.yaml" }
  /counts:
    post:
      tags: [Counts]
      security: [{ digest: [] }]
      requestBody: { required: true, content: { application/json: { schema: { type: array, items: { type: integer } } } } }
  /lost: { get: { parameters: [{ $ref: "gone.yaml#/p" }] } }
  /far: { get: { parameters: [{ $ref: "https://example.com/p.yaml" }] } }
`,
  "api/parts/bin path.yaml": `
parameters: [{ name: code, in: path, required: true, schema: { type: string } }]
put:
  operationId: bins.replace
  tags: [Bins]
  requestBody: { required: true, content: { application/json: { schema: { $ref: "../Bin.json" } } } }
`,
  "api/Bin.json": JSON.stringify({
    required: ["id", "code"],
    properties: {
      id: { type: "integer", readOnly: true },
      code: { type: "string" },
      open: { type: "boolean", default: false },
      boxes: { type: "array", items: { $ref: "parts/box.yaml#/Box" } },
    },
  }),
  "api/parts/box.yaml": "Box: { type: object, nullable: true, properties: { home: { $ref: ../Bin.json } } }",
};

const SWAGGER = `
swagger: 2.0
info: { title: Stock }
basePath: /v1
securityDefinitions: { login: { type: basic } }
security: [{ login: [] }]
paths:
  /bins:
    get:
      operationId: listBins
      parameters:
        - { name: a, in: query, type: array, items: { type: string } }
        - { name: b, in: query, type: array, items: { type: string }, collectionFormat: multi }
        - { name: c, in: query, type: array, items: { type: string }, collectionFormat: pipes }
    post:
      operationId: addLabel
      parameters:
        - { name: picture, in: formData, type: file, required: true }
        - { name: note, in: formData, type: string }
`;

const importInto = (dir, ...args) => toolwright(["import", "openapi", ...args], { cwd: dir });

test("a description over several files, with a cycle, becomes tools that send the right requests", async () => {
  const dir = makeFolder(STOCK);
  const { status, stdout } = importInto(dir, "api/stock.yaml");
  expect([status, stdout]).toEqual([0, expect.stringContaining("Created specs/stock/ with 3 tools in 2 groups")]);
  const written = Object.entries(snapshot(path.join(dir, "specs/stock"))).map(([name, text]) => `==> ${name}\n${text}`);
  await expect(written.join("\n")).toMatchFileSnapshot("expected/stock.txt");

  const api = await mockApi();
  const env = { STOCK_BASE_URL: api.url, STOCK_KEY: "the-stock-key" };
  const wire = await connect((await build(dir)).server, { env });
  const sizes = ["s", "xl"];
  await wire.call("list_bins", { size: sizes, also: sizes, weight_lt: 9, weight_gt: 1, tag: ["t"], where: { row: 2 } });
  expect(decodeURIComponent(api.last.url)).toBe(
    "/bins?size=s,xl&also=s&also=xl&weight<=9&weight>=1&tag[]=t&where[row]=2&api key=the-stock-key",
  );
  expect(api.last.headers["x-version"]).toBe("7");
  const boxes = [null, { home: { code: "c", boxes: [] } }];
  await wire.call("bins_replace", { code: "old", body_code: "new", boxes });
  expect([api.last.method, api.last.url.split("?")[0], JSON.parse(api.last.body)]).toEqual([
    "PUT",
    "/bins/old",
    { code: "new", boxes },
  ]);
  expect(errorCodeOf(await wire.call("bins_replace", { code: "a", body_code: "b", boxes: [{ home: {} }] }))).toBe(
    "invalid-arguments",
  );
  await wire.call("post_counts", { body: [1, 2] });
  expect([api.last.url, api.last.body]).toEqual(["/counts", "[1,2]"]);
});

test("a part can be chosen, and a Swagger 2 file joins it under names of its own", async () => {
  const dir = makeFolder({ ...STOCK, "old.yml": `\uFEFF${SWAGGER.replaceAll("\n", "\r\n")}`, "label.png": "PNG" });
  expect(importInto(dir, "api/stock.yaml", "--tags", "Counts", "--operations", "listBins").status).toBe(0);
  expect(importInto(dir, "old.yml").stderr).toContain("specs/stock exists");
  expect(importInto(dir, "old.yml", "--name", "old").stdout).toContain("OLD_BASE_URL (required)");

  const api = await mockApi();
  const env = { OLD_BASE_URL: `${api.url}/v1`, OLD_LOGIN_USER: "desk", OLD_LOGIN_PASSWORD: "long-password" };
  const wire = await connect((await build(dir)).server, { env, args: ["--workspace", dir] });
  expect(await wire.toolNames()).toEqual(["add_label", "list_bins", "list_bins_2", "post_counts", "read_result"]);
  await wire.call("list_bins_2", { a: ["1", "2"], b: ["1", "2"], c: ["1", "2"] });
  expect(api.last.url).toBe("/v1/bins?a=1,2&b=1&b=2&c=1%7C2");
  expect(api.last.headers.authorization).toBe(`Basic ${btoa("desk:long-password")}`);
  await wire.call("add_label", { picture: "label.png", note: "n" });
  const form = await new Response(api.last.bytes, { headers: api.last.headers }).formData();
  expect([await form.get("picture").text(), form.get("note")]).toEqual(["PNG", "n"]);
});

test("what cannot be read is refused with its cause, and nothing is written", () => {
  const dir = makeFolder(STOCK);
  writeFiles(dir, {
    "bad.yaml": "a: [",
    "other.json": "{}",
    "new.yaml": "openapi: 4.0.0",
    "none.yaml": "openapi: 3.1.0",
  });
  const refusals = [
    [["gone.yaml"], 1, "gone.yaml does not exist"],
    [["bad.yaml"], 1, "bad.yaml is neither JSON nor YAML"],
    [["other.json"], 1, "is no OpenAPI description"],
    [["new.yaml"], 1, "is of version 4.0.0"],
    [["none.yaml"], 1, "has no operation"],
    [["api/stock.yaml", "--tags", "bins"], 2, 'Did you mean "Bins"?'],
    [["api/stock.yaml", "--handlers"], 2, "no flag --handlers"],
  ];
  for (const [args, status, message] of refusals)
    expect(importInto(dir, ...args)).toMatchObject({ status, stderr: expect.stringContaining(message) });
  expect(fs.existsSync(path.join(dir, "specs"))).toBe(false);
  expect(read(dir, "bad.yaml")).toBe("a: [");
});
