// The `upstream:` backend, and `toolwright import mcp`.
import fs from "node:fs";
import path from "node:path";
import { Ajv } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import { fullFormats } from "ajv-formats/dist/formats.js";
import { expect, test } from "vitest";
import { check } from "../../generator/compile.js";
import { describeServer } from "../../runtime/backends/upstream/describe.js";
import { useSampler } from "../server/sampler.js";
import { readCatalogs } from "../support/catalogs.js";
import { build, makeFolder, read, toolwright, typeErrors } from "../support/project.js";
import { forThisTest, listen } from "../support/server.js";
import { connect, errorCodeOf, textOf } from "../support/wire.js";
import { EVERYTHING, FILESYSTEM } from "./servers.js";

const sampler = useSampler();

test("a spec offers a small, pinned slice of a large server", async () => {
  const root = makeFolder({ "a.txt": "one\ntwo\nthree" });
  const tools = {
    "first-line": {
      description: "d",
      hints: ["read-only"],
      upstream: "fs/read_text_file",
      input: { file: { path: "read" }, "head?": "integer" },
      with: { path: "{file}", head: 1 },
    },
    save: {
      description: "d",
      hints: ["destructive"],
      upstream: "fs/write_file",
      input: { content: "string" },
      with: { path: "{config.root}/saved.txt" },
      output: {},
    },
  };
  const { dir, server } = await build({
    "specs/a.yaml": JSON.stringify({
      config: { root: "string" },
      upstreams: { fs: { command: [process.execPath, FILESYSTEM, "{config.root}"] } },
      tools,
    }),
  });
  expect(typeErrors(dir)).toBe("");
  const args = ["--set", `root=${root}`, "--workspace", root];
  const wire = await connect(server, { args });
  expect(await wire.toolNames()).toEqual(["first-line", "save"]);
  expect(textOf(await wire.call("first-line", { file: "a.txt", head: 3 }))).toBe("one");
  expect(errorCodeOf(await wire.call("first-line", { file: "../a.txt" }))).toBe("outside-workspace");
  expect(textOf(await wire.call("first-line", { file: "none.txt" }))).toContain("ENOENT");
  expect(errorCodeOf(await wire.call("save", { content: "", path: "other.txt" }))).toBe("invalid-arguments");
  expect(textOf(await wire.call("save", { content: "{file}" }))).toBe("{}");
  expect(read(root, "saved.txt")).toBe("{file}");
  expect(await (await connect(server, { args: [...args, "--read-only"] })).toolNames()).toEqual(["first-line"]);
});

test.for([
  ["upstream: sf/a", "unknown-upstream", 'Did you mean "fs"?'],
  ["upstream: fs/a, with: { a: '{flie}' }", "bad-placeholder", 'Did you mean "file"?'],
  ["upstream: fs/a, with: { a: {file} }", "empty-value", "put it in quotes"],
  ["upstream: fs/a, handler: a.ts", "clashing-keys", "has no"],
])("%s is a compile error", async ([keys, code, message]) => {
  const spec = `upstreams: { fs: { command: [x] } }\ntools:\n  a: { description: d, hints: [additive], input: { file: string }, ${keys} }`;
  expect((await check(makeFolder({ "specs/a.yaml": spec }))).diagnostics).toMatchObject([
    { code, message: expect.stringContaining(message) },
  ]);
});

test("a live server on stdio is imported as tools that forward to it, and no spec is overwritten", async () => {
  const dir = makeFolder({ "data/a.txt": "text" });
  const args = ["import", "mcp", "--name", "disk", "--", process.execPath, FILESYSTEM, "data"];
  expect(toolwright(args, { cwd: dir })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("specs/disk.yaml"),
  });
  const spec = read(dir, "specs/disk.yaml");
  expect(spec).toMatch(/\n\n {2}read_text_file:\n.*hints: \[read-only\]\n {4}upstream: disk\/read_text_file/s);
  expect(toolwright(args, { cwd: dir })).toMatchObject({ status: 1, stderr: expect.stringContaining("--name") });
  expect(read(dir, "specs/disk.yaml")).toBe(spec);
  const wire = await connect((await build(dir)).server);
  expect(await wire.call("read_text_file", { path: path.join(dir, "data/a.txt") })).toEqual({
    content: [{ type: "text", text: "text" }],
    structuredContent: { content: "text" },
  });
});

test("a live server on HTTP is imported in the shorthand, with its header as a secret", async () => {
  const { url } = forThisTest(await listen(sampler.server, "http", ["--token", "a-long-token"]));
  const dir = makeFolder();
  expect(
    toolwright(["import", "mcp", "--url", url, "--header", "Authorization: Bearer a-long-token", "--dir", dir]).stdout,
  ).toContain("SAMPLER_AUTHORIZATION");
  expect(read(dir, "specs/sampler.yaml")).toContain("    input:\n      a: number\n      b: number\n");
  expect(read(dir, "specs/sampler.yaml")).not.toContain("a-long-token");
  const wire = await connect((await build(dir)).server, { env: { SAMPLER_AUTHORIZATION: "Bearer a-long-token" } });
  expect(await wire.data("add", { a: 1, b: 2 })).toEqual({ sum: 3 });
});

test("a forwarding import keeps instructions, output schemas, task-only tools, resources and prompts", async () => {
  const cwd = makeFolder();
  expect(toolwright(["import", "mcp", "--", process.execPath, EVERYTHING], { cwd }).status).toBe(0);
  const { server } = await build(cwd);
  const [original, imported] = await Promise.all([connect(EVERYTHING), connect(server)]);
  const research = imported.call("simulate-research-query", { topic: "bees" });
  expect(toolwright(["check", "--strict"], { cwd })).toMatchObject({ status: 0, stderr: "" });
  expect(typeErrors(cwd)).toBe("");
  expect(imported.greeting.instructions.trim()).toBe(original.greeting.instructions.trim());
  const { tools } = await imported.request("tools/list");
  expect(tools.find(({ name }) => name === "get-structured-content").outputSchema.properties).toHaveProperty(
    "humidity",
  );
  const [{ uri }] = (await original.request("resources/list")).resources;
  for (const [method, params] of [
    ["tools/call", { name: "get-structured-content", arguments: { location: "Chicago" } }],
    ["resources/read", { uri }],
    ["prompts/get", { name: "args-prompt", arguments: { city: "Oslo" } }],
  ])
    expect(await imported.request(method, params)).toMatchObject(await original.request(method, params));
  const { contents } = await imported.request("resources/read", { uri: "demo://resource/dynamic/blob/7" });
  expect(atob(contents[0].blob)).toContain("Resource 7");
  expect(textOf(await research)).toContain("Research Report: bees");
});

test("with --handlers, a server keeps its name, resources and prompts, and passes the strict check", async () => {
  const cwd = makeFolder();
  const { stdout } = toolwright(["import", "mcp", "--handlers", "--", process.execPath, EVERYTHING], { cwd });
  expect(stdout).toMatch(/tools, \d+ resources, \d+ prompts\n.*The lint rule missing-description is off for 1 tool/s);
  expect(stdout).not.toContain("schema-dialect");
  expect(toolwright(["check", "--strict"], { cwd })).toMatchObject({ status: 0, stderr: "" });
  expect(typeErrors(cwd)).toBe("");
  const faces = [EVERYTHING, path.join(cwd, "dist/server.js")].map(async (program) => {
    const { server, instructions, resources, prompts } = await describeServer({ command: [process.execPath, program] });
    return {
      server,
      instructions: instructions.trim(),
      resources: new Set(resources.map((each) => [each.uri, each.uriTemplate, each.mimeType, each.description])),
      prompts: new Set(
        prompts.map((each) => [each.name, (each.arguments ?? []).map(({ name, required }) => [name, !!required])]),
      ),
    };
  });
  const [original, imported] = await Promise.all(faces);
  expect(original.resources).toContainEqual([
    undefined,
    expect.stringContaining("{"),
    "text/plain",
    expect.any(String),
  ]);
  expect(imported).toEqual(original);
});

test("an import into a named project takes awkward resources, and says what it leaves", () => {
  const resources = [
    { name: "My notes", uri: "a://1" },
    { name: "my_notes", uri: "a://2" },
    { name: "spaced", uri: "a://x y" },
    { name: "mine", uri: "a://3" },
  ];
  const answers = {
    initialize: {
      protocolVersion: "2025-06-18",
      capabilities: { resources: {} },
      serverInfo: { name: "odd", version: "1" },
    },
    "resources/list": { resources },
  };
  const cwd = makeFolder({
    "specs/a.yaml": "server: { name: ours }\nresources: { mine: { uri: 'b://1', description: d, text: t } }",
    "odd.cjs": `require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
      const { id, method } = JSON.parse(line), result = ${JSON.stringify(answers)}[method];
      const reply = result ? { result } : { error: { code: -32601, message: "Unknown" } };
      if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
    });`,
  });
  const { stdout } = toolwright(["import", "mcp", "--handlers", "--", process.execPath, "odd.cjs"], { cwd });
  expect(stdout).toMatch(/keeps its name, ours.*The resource spaced is left out.*it holds a space/s);
  expect(toolwright(["check", "--strict"], { cwd })).toMatchObject({ status: 0, stderr: "" });
  expect(JSON.parse(read(cwd, "generated/catalog.json")).resources).toMatchObject([
    { name: "My-notes", title: "My notes" },
    { name: "mine", uri: "b://1" },
    { name: "mine-2", uri: "a://3" },
    { name: "my_notes-2", uri: "a://2" },
  ]);
});

/** A valid value for most schemas, and then every value that differs from it in one place. */
function probesFor(root) {
  const sample = (schema, depth) => {
    if (depth > 5 || typeof schema !== "object") return "a";
    if (schema.$ref)
      return sample(
        schema.$ref
          .split("/")
          .slice(1)
          .reduce((holder, key) => holder[key], root),
        depth + 1,
      );
    if (schema.enum || "const" in schema) return schema.enum?.[0] ?? schema.const;
    const branch = (schema.anyOf ?? schema.oneOf)?.[0];
    if (branch) return sample(branch, depth + 1);
    const object = () =>
      Object.fromEntries(
        Object.entries(schema.properties ?? {}).map(([name, field]) => [name, sample(field, depth + 1)]),
      );
    const text = schema.format === "uuid" ? "123e4567-e89b-12d3-a456-426614174000" : "a";
    const kinds = {
      object,
      array: () => [sample(schema.items, depth + 1)],
      number: () => 1,
      integer: () => 1,
      boolean: () => true,
    };
    return kinds[[schema.type].flat()[0]]?.() ?? text;
  };
  const changes = (value) => {
    const others = [null, "", "b", -1, 1.5, false, [], {}];
    if (Array.isArray(value)) return [...others, ...changes(value[0]).map((item) => [item])];
    if (typeof value !== "object" || value === null) return others;
    const inner = Object.entries(value).flatMap(([name, member]) =>
      [undefined, ...changes(member)].map((changed) => ({ ...value, [name]: changed })),
    );
    return [...others, { ...value, unlisted: 1 }, ...inner];
  };
  const valid = sample(root, 0);
  return JSON.parse(JSON.stringify([valid, ...changes(valid)])).filter((value) => value?.constructor === Object);
}

test.for(readCatalogs())(
  "$name imports, compiles, and accepts and refuses the same arguments",
  async ({ file, tools }) => {
    const dir = makeFolder({ "specs/server.yaml": "server: { arguments: strict }" });
    expect(toolwright(["import", "mcp", "--file", file, "--dir", dir]).status).toBe(0);
    expect(fs.readdirSync(path.join(dir, "handlers"))).toHaveLength(tools.length);
    expect(typeErrors(dir)).toBe("");
    const wire = await connect(path.join(dir, "dist/server.js"));
    const verdicts = new Set();
    for (const { name, inputSchema } of tools) {
      const isValid = new (inputSchema.$schema?.includes("draft-07") ? Ajv : Ajv2020)({
        strict: false,
        logger: false,
        formats: fullFormats,
      }).compile(inputSchema);
      const probes = probesFor(inputSchema);
      const accepted = await Promise.all(
        probes.map(async (input) => errorCodeOf(await wire.call(name, input)) === "not-implemented"),
      );
      expect(
        probes.filter((input, index) => isValid(input) !== accepted[index]),
        name,
      ).toEqual([]);
      for (const verdict of accepted) verdicts.add(verdict);
    }
    expect(verdicts.size).toBe(2);
  },
);
