// The type shorthand and plain JSON Schema, from the listing to the handler's types.
import { expect, test } from "vitest";
import { build, typeErrors, writeFiles } from "../support/project.js";
import { connect, textOf } from "../support/wire.js";

const ECHO = "export default (input: object) => input;";

async function serve(tool, schemas = {}) {
  const spec = { schemas, tools: { t: { description: "A tool.", hints: ["additive"], ...tool } } };
  const project = await build({ "specs/a.yaml": JSON.stringify(spec), "handlers/t.ts": ECHO });
  const wire = await connect(project.server);
  const accepts = async (input) => !(await wire.call("t", input)).isError;
  return { ...project, wire, accepts, listed: (await wire.request("tools/list")).tools[0] };
}

test("named schemas are inlined, input is closed, output is open, and hints are all stated", async () => {
  const { listed } = await serve(
    {
      title: "T",
      input: { "a?": "Point[] | null", b: { type: "Color", default: "red" }, c: "any" },
      output: "Point",
      meta: { "example.com/owner": "maps" },
      icons: [{ src: "https://example.com/t.png", sizes: ["48x48"] }],
    },
    { Point: { fields: { x: "number" } }, Color: { enum: ["red", "green"] } },
  );
  const point = { type: "object", properties: { x: { type: "number" } }, required: ["x"] };
  expect(listed).toEqual({
    name: "t",
    title: "T",
    description: "A tool.",
    inputSchema: {
      type: "object",
      properties: {
        a: { anyOf: [{ type: "array", items: { ...point, additionalProperties: false } }, { type: "null" }] },
        b: { type: "string", enum: ["red", "green"], default: "red" },
        c: {},
      },
      required: ["c"],
      additionalProperties: false,
    },
    outputSchema: point,
    annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: false },
    icons: [{ src: "https://example.com/t.png", sizes: ["48x48"] }],
    _meta: { "example.com/owner": "maps" },
  });
});

test("a type may be extended, combined and narrowed", async () => {
  const { accepts } = await serve(
    {
      input: {
        "more?": { type: "A", fields: { c: "string" } },
        "both?": { allOf: ["A", "B"] },
        "one?": { type: "A", oneOf: [{ fields: { x: "integer" } }, { fields: { y: "integer" } }] },
        "short?": { type: "Word", maxLength: 2 },
        "price?": { type: "number", multipleOf: 0.01 },
      },
    },
    {
      A: { fields: { a: "integer" } },
      B: { fields: { b: "integer" } },
      Word: { type: "string", minLength: 1, maxLength: 9 },
    },
  );
  const good = [
    { more: { a: 1, c: "" } },
    { both: { a: 1, b: 2 } },
    { one: { a: 1, y: 2 } },
    { short: "ab" },
    { price: 19.99 },
  ];
  const bad = [
    { more: { a: 1 } },
    { both: { a: 1, b: 2, c: 3 } },
    { one: { a: 1, x: 2, z: 3 } },
    { short: "abc" },
    { short: "" },
    { price: 0.015 },
  ];
  expect(await Promise.all(good.map(accepts))).not.toContain(false);
  expect(await Promise.all(bad.map(accepts))).not.toContain(true);
});

test("a root union warns, narrows in the handler, and refuses half a branch", async () => {
  const branch = (name) => ({
    type: "object",
    properties: { by: { const: name }, [name]: { type: "string" } },
    required: ["by", name],
  });
  const { dir, diagnostics, wire, listed } = await serve({ inputSchema: { oneOf: [branch("sku"), branch("shelf")] } });
  expect(diagnostics).toMatchObject([{ severity: "warning", code: "root-combinator" }]);
  expect(listed.inputSchema.type).toBe("object");
  expect(textOf(await wire.call("t", { by: "sku" }))).toMatch(/:\n- sku: missing; expected a string\n\{/);
  const handler = (body) => ({
    "handlers/t.ts": `import type { THandler } from "../generated/types.js";\nexport default ((input) => ${body}) satisfies THandler;`,
  });
  writeFiles(dir, handler('input.by === "sku" ? input.sku : input.shelf'));
  expect(typeErrors(dir)).toBe("");
  writeFiles(dir, handler("input.sku"));
  expect(typeErrors(dir)).toContain("Property 'sku' does not exist");
});

test("draft-07 tuples, dependencies, anchors and references are checked as written", async () => {
  const inputSchema = {
    $schema: "http://json-schema.org/draft-07/schema#",
    $id: "https://example.com/root.json",
    type: "object",
    properties: {
      pair: { type: "array", items: [{ type: "integer" }, { $ref: "#word" }], additionalItems: false },
      child: { $ref: "#" },
      other: { $ref: "root.json#/definitions/a~1b" },
    },
    dependencies: { other: ["pair"] },
    definitions: { "a/b": { $id: "#word", type: "string", pattern: "^\\w\\-$" } },
  };
  const { accepts, listed, dir } = await serve({ inputSchema });
  expect(listed.inputSchema).toEqual(inputSchema);
  expect(await accepts({ child: { pair: [1, "a-"], other: "b-" }, unlisted: 1 })).toBe(true);
  const bad = [{ pair: [1, "a"] }, { pair: [1, "a-", 2] }, { child: { other: "b-" } }];
  expect(await Promise.all(bad.map(accepts))).not.toContain(true);
  expect(typeErrors(dir)).toBe("");
});

test.for([
  ["returns another type", "(input) => ({ count: input.name })"],
  ["leaves out a field", "() => ({})"],
  ["reads an argument that is not there", "(input) => ({ count: input.size })"],
  ["gives a result with no data", '() => result({ content: "3" })'],
  ["reads an unknown setting", "(_input, ctx) => ({ count: ctx.config.size })"],
])("a handler that %s fails type-checking", async ([, code]) => {
  const handler = (body) => ({
    "handlers/t.ts": `import { result } from "toolwright/runtime";\nimport type { THandler } from "../generated/types.js";\nexport default (${body}) satisfies THandler;\nexport { result };`,
  });
  const spec =
    "tools:\n  t: { description: d, hints: [read-only], input: { name: string }, output: { count: integer } }";
  const { dir } = await build({
    "specs/a.yaml": spec,
    ...handler("(input) => result({ data: { count: input.name.length } })"),
  });
  expect(typeErrors(dir)).toBe("");
  writeFiles(dir, handler(code));
  expect(typeErrors(dir)).toMatch(/^handlers\/t\.ts/m);
});
