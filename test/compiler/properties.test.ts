// For any schema, the generated type, the generated validator, the published schema and repair agree.
import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { build, typeErrors, writeFiles } from "../support/project.js";
import { connect, textOf } from "../support/wire.js";

const SEED = Number(process.env.SEED ?? 2026);
const word = fc.constantFrom("a", "b", "5", "true", "null", "[]", "é ü");
const leaf = (spec, kind, values) => ({ spec, kind, values });

/** A type in the shorthand, with the kind of JSON that it takes and a source of valid values. */
const { type } = fc.letrec((tie) => ({
  type: fc.oneof({ maxDepth: 3 }, tie("scalar"), tie("list"), tie("object"), tie("union")),
  scalar: fc.constantFrom(
    leaf("string", "string", word),
    leaf("integer", "number", fc.integer()),
    leaf(
      "number",
      "number",
      fc.integer().map((whole) => whole / 4),
    ),
    leaf("boolean", "boolean", fc.boolean()),
    leaf("null", "null", fc.constant(null)),
    leaf({ enum: ["a", "5"] }, "string", fc.constantFrom("a", "5")),
  ),
  list: tie("type").map((item) =>
    leaf(
      typeof item.spec === "string" ? `(${item.spec})[]` : { items: item.spec },
      "array",
      fc.array(item.values, { maxLength: 2 }),
    ),
  ),
  object: fc
    .dictionary(fc.constantFrom("x", "y?", "z z", "0?"), tie("type"), { minKeys: 1, noNullPrototype: true })
    .map((fields) => {
      const entries = Object.entries(fields);
      const record = Object.fromEntries(entries.map(([key, field]) => [key.replace("?", ""), field.values]));
      const requiredKeys = entries.map(([key]) => key).filter((key) => !key.endsWith("?"));
      const spec = { fields: Object.fromEntries(entries.map(([key, field]) => [key, field.spec])) };
      return leaf(spec, "object", fc.record(record, { requiredKeys, noNullPrototype: true }));
    }),
  union: fc
    .tuple(tie("type"), tie("type"))
    .map(([left, right]) =>
      leaf({ anyOf: [left.spec, right.spec] }, `${left.kind} ${right.kind}`, fc.oneof(left.values, right.values)),
    ),
}));

/** Values that TypeScript can judge as exactly as a validator: no fractions, and no field that a type might lack. */
const stranger = fc.oneof(
  word,
  fc.integer(),
  fc.boolean(),
  fc.constant(null),
  fc.array(fc.oneof(word, fc.integer()), { maxLength: 2 }),
);

test("types, validators and repair agree", { timeout: 180_000 }, async () => {
  const types = fc.sample(type, { seed: SEED, numRuns: 120 });
  const tool = (index) => ({
    description: "d",
    hints: ["read-only"],
    handler: "echo.ts",
    input: { v: `T${index}` },
    output: { v: `T${index}` },
  });
  const spec = {
    schemas: Object.fromEntries(types.map((each, index) => [`T${index}`, each.spec])),
    tools: Object.fromEntries(types.map((_, index) => [`t${index}`, tool(index)])),
  };
  const { dir, server } = await build({
    "specs/a.yaml": JSON.stringify(spec),
    "specs/echo.ts": "export default <T>(input: T) => input;",
  });
  const wire = await connect(server);
  const { tools } = await wire.request("tools/list");
  const ajv = new Ajv2020({ strict: false });
  const claims = ['import type * as types from "./generated/types.js";'];

  for (const [index, { kind, values }] of types.entries()) {
    const name = `t${index}`;
    const isValid = ajv.compile(tools.find((each) => each.name === name).inputSchema);
    const sample = (source) => fc.sample(source, { seed: SEED + index, numRuns: 5 });
    for (const v of sample(values)) {
      expect(await wire.data(name, { v }), `${name} alters valid input`).toEqual({ v });
      claims.push(`(${JSON.stringify({ v })}) satisfies types.T${index}Input;`);
      if (kind.includes("string")) continue;
      expect(await wire.data(name, { v: JSON.stringify(v) }), `${name} does not repair JSON text`).toEqual({ v });
    }
    for (const v of sample(stranger)) {
      const result = await wire.call(name, { v });
      if (isValid({ v })) expect(result.structuredContent).toEqual({ v });
      else if (result.isError) expect(textOf(result)).toMatch(/\n- v/);
      else expect(isValid(result.structuredContent), `${name} passes on invalid input`).toBe(true);
      // To TypeScript, an array is also an object with the field "0".
      if (Array.isArray(v) && kind.includes("object")) continue;
      claims.push(
        `${isValid({ v }) ? "" : "// @ts-expect-error\n"}(${JSON.stringify({ v })}) satisfies types.T${index}Input;`,
      );
    }
  }
  writeFiles(dir, { "claims.ts": claims.join("\n") });
  expect(typeErrors(dir)).toBe("");
});
