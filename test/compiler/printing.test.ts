// The printed modules: what they hold, and how little of them an edit changes.
import { spawnSync } from "node:child_process";
import path from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { analyse } from "../../generator/compile.js";
import { build, read, ROOT, typeErrors, writeFiles } from "../support/project.js";

const SPEC = `groups: { shop: { description: A shop. } }
schemas:
  Place: { fields: { street: string, city: string, floor?: { type: integer, maximum: 90 } } }
  Depot: { type: Place, fields: { "0": boolean, plan: { path: read } } }
  Tree: { fields: { place: Place, branches: "Tree[]" } }
tools:
${["send", "fetch", "quote"]
  .map(
    (name) => `  ${name}:
    description: A parcel.
    group: shop
    hints: [additive, idempotent]
    input:
      to: { type: Place, default: { street: High, city: Leeds } }
      depots: Depot[]
      ${name}Weight: { type: number, maximum: 30 }
      note?: string
    output: { tree: Tree, depot?: Depot }`,
  )
  .join("\n")}
`;

/** The lines that git shows as added or removed, by committed file. */
async function changedLines(from, to) {
  const { dir } = await build({ "specs/a.yaml": SPEC });
  const git = (...args) => spawnSync("git", args, { cwd: dir, encoding: "utf8" }).stdout;
  git("init");
  git("add", "generated");
  writeFiles(dir, { "specs/a.yaml": SPEC.replace(from, to) });
  await build(dir);
  const rows = git("diff", "--numstat").trim().split("\n");
  return Object.fromEntries(
    rows
      .map((row) => row.split("\t"))
      .map(([added, removed, file]) => [file.slice("generated/".length), Math.max(added, removed)]),
  );
}

// The catalog has the input of a tool with paths twice, and the module has it as two types and a value.
test.for([
  ["a limit", "maximum: 30", "maximum: 31", { "tools/send.ts": 3, "catalog.json": 2 }],
  ["a new field", "      note?", "      rush?: boolean\n      note?", { "tools/send.ts": 3, "catalog.json": 2 }],
  ["a field's name", "sendWeight", "mass", { "tools/send.ts": 4, "catalog.json": 4 }],
])("changing %s changes a few lines", async ([, from, to, expected]) => {
  expect(await changedLines(from, to)).toEqual(expected);
});

test("changing a named schema changes no tool's module, and a line of the catalog for each use", async () => {
  expect(await changedLines("maximum: 90", "maximum: 91")).toEqual({
    "schemas.ts": 1,
    "types.ts": 1,
    "catalog.json": 18,
  });
});

/** Whether each tool's module, as Node runs it, has the schemas that the model has. */
function expectSameSchemas(dir) {
  const { tools } = analyse(dir).model;
  const script = `const all = await Promise.all(${JSON.stringify(tools.map(({ slug }) => path.join(dir, `generated/${slug}.ts`)))}
  .map(async (file) => (await import((await import("node:url")).pathToFileURL(file))).default));
console.log(JSON.stringify(all.map((each) => each.default ?? each).map(({ input, output }) => ({ input, output }))));`;
  const { stdout, stderr } = spawnSync(process.execPath, ["--import=tsx", "--input-type=module", "-e", script], {
    cwd: ROOT,
    encoding: "utf8",
  });
  expect(stderr).toBe("");
  const expected = tools.map(({ input, output }) => ({ input: input.checked, output: output?.checked }));
  expect(JSON.parse(stdout)).toEqual(JSON.parse(JSON.stringify(expected)));
}

test("a module shows its group and hints, and imports named schemas without changing their value", async () => {
  const { dir } = await build({ "specs/a.yaml": SPEC });
  const module = read(dir, "generated/tools/send.ts");
  expect(module).toContain(" * @group shop\n * @hints additive, idempotent\n");
  expect(module).not.toContain('street: { type: "string" }');
  expect(read(dir, "generated/schemas.ts").match(/street: /g)).toHaveLength(1);
  expectSameSchemas(dir);
  expect(typeErrors(dir)).toBe("");
});

test("text that misleads ts-morph's writer stays text", async () => {
  const texts = ["\\", "/*", "a\\\\", "`${", "\\", "//", "*/ x", "\u2028", "'", "\r", "/", '\\"'];
  const properties = Object.fromEntries(texts.map((text) => [text, { enum: texts, description: texts.join("") }]));
  properties.proto = { const: JSON.parse('{ "__proto__": 1 }') };
  const tool = { description: texts.join("\n"), hints: ["read-only"], inputSchema: { type: "object", properties } };
  const { dir } = await build({
    "specs/a.yaml": stringify({ tools: { odd: tool } }, { defaultStringType: "QUOTE_DOUBLE" }),
  });
  expectSameSchemas(dir);
  expect(typeErrors(dir)).toBe("");
  expect(read(dir, "generated/tools/odd.ts")).toContain("\n  timeout: 50,\n");
});
