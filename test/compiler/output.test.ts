// What `generate` writes, keeps and removes.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { checkFresh, generate } from "../../generator/compile.js";
import { build, makeFolder, read, snapshot, typeErrors, writeFiles } from "../support/project.js";
import { connect, errorCodeOf, textOf } from "../support/wire.js";

const tool = (name, more = "") => `  ${name}: { description: A tool., hints: [read-only], ${more} }\n`;
const spec = (...tools) => ({ "specs/a.yaml": `tools:\n${tools.join("")}` });
const staleFiles = async (dir) => (await checkFresh(dir)).diagnostics.map(({ file }) => file);

test("a missing handler is written once, fails as not implemented, and is then never touched", async () => {
  const { dir, server } = await build(spec(tool("delete")));
  expect(errorCodeOf(await (await connect(server)).call("delete"))).toBe("not-implemented");
  writeFiles(dir, { "handlers/delete.ts": "export default () => 'mine';" });
  await build(dir);
  expect(textOf(await (await connect(server)).call("delete"))).toBe("mine");
});

test("a tool that is gone loses its files, and no file of someone else's is deleted", async () => {
  const { dir } = await build(spec(tool("kept"), tool("gone")));
  writeFiles(dir, { ...spec(tool("kept")), "generated/tools/mine.ts": "// Mine.", "dist/chunks/mine.js": "" });
  expect(await staleFiles(dir)).toContain("generated/tools/gone.ts");
  await build(dir);
  expect(fs.readdirSync(path.join(dir, "generated/tools"))).toEqual(["kept.ts", "mine.ts"]);
  expect(Object.keys(snapshot(dir))).toEqual(expect.arrayContaining(["handlers/gone.ts", "dist/chunks/mine.js"]));
});

test("a file of someone else's in the way stops the run, and nothing changes", async () => {
  const dir = makeFolder({ ...spec(tool("a")), "docs/tools.md": "# My own notes" });
  const before = snapshot(dir);
  expect((await generate(dir)).diagnostics).toMatchObject([{ file: "docs/tools.md", code: "foreign-file" }]);
  expect(snapshot(dir)).toEqual(before);
});

test("--check needs only the committed files, and sees each change", async () => {
  const { dir } = await build(spec(tool("a")));
  for (const file of Object.keys(snapshot(dir)).filter((name) => /^dist|\.mjs$/.test(name)))
    fs.rmSync(path.join(dir, file));
  writeFiles(dir, { "docs/tools.md": read(dir, "docs/tools.md").replaceAll("\n", "\r\n") });
  expect(await staleFiles(dir)).toEqual([]);
  fs.rmSync(path.join(dir, "generated/sdk.ts"));
  fs.appendFileSync(path.join(dir, "generated/types.ts"), "// An edit.");
  const before = snapshot(dir);
  expect(await staleFiles(dir)).toEqual(["generated/sdk.ts", "generated/types.ts"]);
  expect(snapshot(dir)).toEqual(before);
});

test("a running server keeps its own build when a newer one is written", async () => {
  const { dir, server } = await build({ ...spec(tool("a")), "handlers/a.ts": "export default () => 'old';" });
  const running = await connect(server);
  writeFiles(dir, { ...spec(tool("a", "input: { n: integer }")), "handlers/a.ts": "export default () => 'new';" });
  await build(dir);
  expect(textOf(await running.call("a"))).toBe("old");
  expect(textOf(await (await connect(server)).call("a", { n: 1 }))).toBe("new");
});

test("dist/ runs by itself, with its packages bundled but for the external ones", async () => {
  const { dir } = await build({
    "specs/a.yaml": `server: { external: [outer] }\ntools:\n${tool("a", "input: { at: { type: string, format: date } }")}`,
    "handlers/a.ts": 'import inner from "inner"; import outer from "outer"; export default () => inner + outer;',
    "node_modules/inner/index.js": 'module.exports = require("node:path").basename("/a/bundled") + typeof __dirname;',
  });
  const elsewhere = makeFolder({
    "package.json": '{ "type": "module" }',
    "node_modules/outer/index.js": 'module.exports = " and external";',
  });
  fs.cpSync(path.join(dir, "dist"), path.join(elsewhere, "dist"), { recursive: true });
  fs.rmSync(dir, { recursive: true });
  const wire = await connect(path.join(elsewhere, "dist/server.js"));
  expect(textOf(await wire.call("a", { at: "2026-01-31" }))).toBe("bundledstring and external");
  expect(textOf(await wire.call("a", { at: "2026-02-31" }))).toContain("the format date");
});

test("a handler may be CommonJS, and may import generated code that is not written yet", async () => {
  const { server } = await build({
    ...spec(tool("a", "handler: old.cjs#named"), tool("b", "input: { n: integer }")),
    "specs/old.cjs": 'Object.assign(module.exports, { named: () => "CommonJS" });',
    "handlers/b.ts": `import { definition } from "../generated/server.js";
export default async () => {
  const tool = (await definition.tools[1].load()).default;
  return (await tool.validators()).default.input({ n: "text" });
};`,
  });
  const wire = await connect(server);
  expect([textOf(await wire.call("a")), textOf(await wire.call("b", { n: 1 }))]).toEqual(["CommonJS", "false"]);
});

test("an edit to one tool renames the chunk of no other", async () => {
  const { dir } = await build(spec(tool("a", "input: { n: integer }"), tool("b")));
  const chunksOfB = () => fs.readdirSync(path.join(dir, "dist/chunks")).filter((name) => name.startsWith("b-"));
  const earlier = chunksOfB();
  writeFiles(dir, spec(tool("a", "input: { n: string }"), tool("b")));
  await build(dir);
  expect([earlier.length > 0, chunksOfB()]).toEqual([true, earlier]);
});

test("names that collide as identifiers, files or words of the language stay apart", async () => {
  const names = ["get-item", "get_item", "Get.Item", "2fa", "constructor", "then", "new", "con", "__proto__"];
  const schemas = "schemas: { Config: string, Promise: integer, GetItemInput: boolean }\n";
  const { dir, server } = await build({
    "specs/a.yaml": `${schemas}tools:\n${names.map((name) => tool(name, "input: { a: Config, toString?: Promise, a b?: GetItemInput }")).join("")}`,
  });
  expect(fs.readdirSync(path.join(dir, "generated/tools"))).toHaveLength(names.length);
  expect(typeErrors(dir)).toBe("");
  const wire = await connect(server);
  for (const name of names)
    expect(textOf(await wire.call(name, { a: "" }))).toContain(`tool ${name} is not implemented`);
});

test("text stays text in code and in the listing", async () => {
  const description = "${1+1} ` */ \u2028 </script> ' \" // @internal\n\\";
  const input = { [description]: { enum: [description], default: description, description } };
  const { dir, server } = await build({
    "specs/a.yaml": JSON.stringify({
      server: { instructions: description },
      tools: { a: { description, deprecated: false, input } },
    }),
    "handlers/a.ts": "export default (input: object) => input;",
  });
  expect(typeErrors(dir)).toBe("");
  const wire = await connect(server);
  expect((await wire.request("tools/list")).tools[0].description).toBe(description);
  expect(wire.greeting.instructions).toBe(description);
  expect(JSON.parse(textOf(await wire.call("a")))).toEqual({ [description]: description });
});

test("a project can replace the docs template", async () => {
  const template = "{{#each groups}}{{#each tools}}* {{code name}}{{/each}}{{/each}}";
  const { dir } = await build({ ...spec(tool("a")), "templates/tools.md.hbs": template });
  expect(read(dir, "docs/tools.md")).toMatch(/-->\n\* `a`\n$/);
  writeFiles(dir, { "templates/tools.md.hbs": "\n{{#each groups}}" });
  expect((await generate(dir)).diagnostics).toMatchObject([
    { file: "templates/tools.md.hbs", line: 2, code: "bad-template" },
  ]);
});
