// Descriptions that other people wrote.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { importOpenApi } from "../../generator/commands/import/openapi/index.js";
import { mockApi } from "../support/mock-api.js";
import { isAvailable } from "../support/programs.js";
import { build, makeFolder, ROOT, snapshot, writeFiles } from "../support/project.js";
import { connect, textOf } from "../support/wire.js";

const EXAMPLES = path.join(ROOT, "node_modules/@readme/oas-examples");
const WHOLE = { tags: [], operations: [], declaresOutputs: false };

/** Its package unpacks to 400 MB, which every install of this repository would pay for, so it is no devDependency. */
const GITHUB = process.env.GITHUB_OPENAPI;
const hasGitHub = isAvailable(
  GITHUB,
  "GitHub's OpenAPI description",
  "Set GITHUB_OPENAPI to it, as .ci/install.sh does.",
);

test("every document of @readme/oas-examples compiles, or is refused with its cause", {
  timeout: 300_000,
}, async () => {
  const dir = makeFolder();
  const documents = fs
    .readdirSync(EXAMPLES, { recursive: true, encoding: "utf8" })
    .filter((name) => /^\d.*\.(json|yaml)$/.test(name));
  const [refused, distinct] = [[], new Map()];
  for (const [index, name] of documents.entries()) {
    const request = {
      ...WHOLE,
      projectDir: path.join(dir, `p${index}`),
      file: path.join(EXAMPLES, name),
      declaresOutputs: true,
    };
    try {
      const { notes } = await importOpenApi(request);
      expect(notes.join("\n"), name).not.toMatch(/Left out\.|Any value is allowed/);
      // Most come as JSON and as YAML, and give the same specs.
      distinct.set(JSON.stringify(snapshot(request.projectDir)), `p${index}`);
    } catch (error) {
      expect(error.message).toContain("has no operation that can be imported");
      refused.push(path.basename(name));
    }
  }
  expect(documents.length).toBeGreaterThan(100);
  expect(refused.toSorted((a, b) => a.localeCompare(b))).toEqual(["title.json", "webhooks.json", "webhooks.yaml"]);
  const include = Array.from(distinct.values(), (folder) => ({ from: `../${folder}`, prefix: `${folder}_` }));
  writeFiles(dir, { "specs/all.yaml": JSON.stringify({ include }) });
  expect((await build(dir)).diagnostics).toEqual([]);
});

test.runIf(hasGitHub)("GitHub's description imports, compiles and serves", { timeout: 300_000 }, async () => {
  const description = JSON.parse(fs.readFileSync(GITHUB, "utf8"));
  const follow = (node) =>
    node?.$ref
      ? follow(
          node.$ref
            .split("/")
            .slice(1)
            .reduce((at, key) => at[key], description),
        )
      : node;
  const operations = Object.entries(description.paths).flatMap(([route, item]) =>
    Object.entries(item).map(([method, operation]) => ({ route, method: method.toUpperCase(), ...operation })),
  );
  const dir = makeFolder();
  await importOpenApi({ ...WHOLE, projectDir: dir, file: GITHUB, name: "gh" });
  const { server, diagnostics } = await build(dir);
  expect(diagnostics).toEqual([]);

  const api = await mockApi();
  const wire = await connect(server, {
    env: { GH_BASE_URL: api.url, GH_UPLOADS_BASE_URL: api.url, GH_TOKEN: "a-long-token" },
  });
  const { tools } = await wire.request("tools/list");
  expect([tools.length, operations.length > 1200]).toEqual([operations.length, true]);
  expect(tools.filter(({ name }) => !/^[a-z]\w{0,54}$/.test(name))).toEqual([]);
  expect(
    tools
      .flatMap(({ inputSchema }) => Object.keys(inputSchema.properties))
      .filter((name) => !/^[\w-]{1,64}$/.test(name)),
  ).toEqual([]);

  // What is expected comes from the description and its own examples, not from the importer.
  const sampleOf = (schema) =>
    schema.enum?.[0] ??
    { integer: 7, boolean: true, string: schema.format || schema.pattern ? undefined : "a b" }[schema.type];
  let checked = 0;
  const refused = [];
  for (const { operationId, route, method, parameters = [], requestBody } of operations.filter(
    (_, index) => index % 7 === 0,
  )) {
    const tool = tools.find(({ name }) => name === operationId.replace(/\W+/g, "_"));
    const given = parameters.map(follow).map((each) => ({ ...each, value: sampleOf(follow(each.schema)) }));
    const sent = given.filter(({ value }) => value !== undefined);
    const body = follow(Object.values(requestBody?.content["application/json"]?.examples ?? {})[0])?.value;
    const listed = tool?.inputSchema.properties ?? {};
    const members = Object.entries(body ?? {}).filter(
      ([name]) => name in listed && !given.some((each) => each.name === name),
    );
    const isWhole = "body" in listed && !follow(requestBody?.content["application/json"]?.schema)?.properties?.body;
    const input = Object.fromEntries([
      ...sent.map(({ name, value }) => [name, value]),
      ...(isWhole ? [["body", body]] : members),
    ]);
    if (!tool || tool.inputSchema.required?.some((name) => input[name] === undefined)) continue;

    const result = await wire.call(tool.name, input);
    if (result.isError) {
      refused.push(operationId);
      continue;
    }
    expect(textOf(result), operationId).toContain("{}");
    const url = new URL(api.last.url, api.url);
    expect([api.last.method, url.pathname]).toEqual([
      method,
      route.replace(/\{(.*?)\}/g, (_, name) => encodeURIComponent(input[name])),
    ]);
    expect([...url.searchParams]).toEqual(
      sent.filter((each) => each.in === "query").map(({ name, value }) => [name, String(value)]),
    );
    expect(api.last.headers.authorization).toBe("Bearer a-long-token");
    if (body) expect(JSON.parse(api.last.body)).toEqual(isWhole ? body : Object.fromEntries(members));
    checked++;
  }
  // Their examples break a pattern of their own schema, and have fields that it does not list.
  expect(refused).toEqual(["users/create-public-ssh-key-for-authenticated-user", "copilot-spaces/update-for-user"]);
  expect(checked).toBeGreaterThan(140);
});
