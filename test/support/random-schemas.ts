// Random schemas, and values that Ajv judges by them.
import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";

export const SEED = Number(process.env.SEED ?? 2026);
export const RUNS = Number(process.env.RUNS ?? 600);

// Schemas and values draw on the same few names and numbers, so that they meet at the edges.
export const SCALARS = [null, true, false, -1, 0, 0.5, 1, 1.5, 2, 4, "", "a", "b", "ab", "😀"];
const name = fc.constantFrom("a", "b", "ab");
const size = fc.nat(2);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(...SCALARS),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(fc.oneof(name, fc.constant("c")), tie("value"), { maxKeys: 3, noNullPrototype: true }),
  ),
}));
export const VALUES = [
  ...SCALARS.flatMap((each) => [
    each,
    [each],
    [each, each],
    { a: each },
    { b: each },
    { ab: each },
    { c: each },
    { a: { a: each } },
  ]),
  ...fc.sample(value, { seed: SEED, numRuns: 400 }),
];

const types = fc.constantFrom("null", "boolean", "integer", "number", "string", "array", "object");
const keyed = (keywords, values) =>
  fc.tuple(fc.constantFrom(...keywords), values).map(([keyword, held]) => ({ [keyword]: held }));
export const { schema, keyword } = fc.letrec((tie) => {
  const inner = fc.oneof({ weight: 6, arbitrary: tie("schema") }, fc.boolean());
  // A reference inside a field or an item cannot loop on one value.
  const nested = fc.oneof({ weight: 5, arbitrary: inner }, fc.constant({ $ref: "#" }));
  const fields = fc.dictionary(name, nested, { minKeys: 1, maxKeys: 2, noNullPrototype: true });
  return {
    flat: fc.oneof(
      keyed(["type"], fc.oneof(types, fc.uniqueArray(types, { minLength: 2, maxLength: 3 }))),
      keyed(["enum"], fc.subarray([...SCALARS, [1], { a: 1 }], { minLength: 1, maxLength: 3 })),
      keyed(["const"], fc.constantFrom(...SCALARS)),
      keyed(["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"], fc.constantFrom(0, 0.5, 1, 2)),
      keyed(["minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"], size),
      keyed(["required"], fc.uniqueArray(name, { maxLength: 2 })),
      fc.constantFrom(
        { multipleOf: 2 },
        { multipleOf: 4 },
        { multipleOf: 0.5 },
        { pattern: "^a" },
        { pattern: "b" },
        { uniqueItems: true },
        { additionalProperties: false },
        { unevaluatedProperties: false },
        { dependentRequired: { a: ["b"] } },
      ),
    ),
    keyword: fc.oneof(
      { maxDepth: 2, depthIdentifier: "schema" },
      { weight: 4, arbitrary: tie("flat") },
      { weight: 2, arbitrary: keyed(["properties"], fields) },
      keyed(["patternProperties"], fields),
      keyed(["items", "additionalProperties", "unevaluatedProperties"], nested),
      keyed(["anyOf", "oneOf", "allOf", "prefixItems"], fc.array(inner, { minLength: 1, maxLength: 2 })),
      keyed(["not", "if", "then", "else", "propertyNames", "unevaluatedItems"], inner),
    ),
    schema: fc.array(tie("keyword"), { maxLength: 3 }).map((parts) => Object.assign({}, ...parts)),
  };
});

const ajv = new Ajv2020({
  strict: false,
  meta: false,
  validateSchema: false,
  allErrors: true,
  code: { optimize: false },
});

/** Ajv's own code throws for some unions beside `patternProperties`, which leaves that value unjudged. */
export function verdictsOf(judged) {
  const validate = ajv.compile(judged);
  return VALUES.map((each) => {
    try {
      return validate(each);
    } catch {
      return undefined;
    }
  });
}
