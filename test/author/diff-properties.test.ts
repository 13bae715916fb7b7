// Ajv is the judge: where a change of schema passes as compatible, no value may tell otherwise.
import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { receivedChanges, sentChanges } from "../../generator/commands/diff/schemas.js";
import { eachSubschema } from "../../generator/model/subschemas.js";

const SEED = Number(process.env.SEED ?? 2026);
const RUNS = Number(process.env.RUNS ?? 600);

// Schemas and values draw on the same few names and numbers, so that they meet at the edges.
const SCALARS = [null, true, false, -1, 0, 0.5, 1, 1.5, 2, 4, "", "a", "b", "ab", "😀"];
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
const VALUES = [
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
const { schema, keyword } = fc.letrec((tie) => {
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

/** Two schemas that differ as releases do: in a keyword or two, at any depth. */
const pair = fc
  .tuple(schema, fc.array(fc.tuple(fc.nat(), fc.option(keyword, { freq: 2 })), { minLength: 1, maxLength: 2 }))
  .map(([original, edits]) => {
    const copy = (from) => JSON.parse(JSON.stringify(from));
    const edited = copy(original);
    for (const [pick, added] of edits) {
      const nodes = [edited];
      for (const node of nodes) eachSubschema(node, (inner) => nodes.push(inner));
      const node = nodes[pick % nodes.length];
      if (added) Object.assign(node, copy(added));
      else delete node[Object.keys(node)[pick % 3]];
    }
    return [copy(original), edited];
  });

/** Ajv's own code throws for some unions beside `patternProperties`, which leaves that value unjudged. */
const verdictsOf = (validate) =>
  VALUES.map((each) => {
    try {
      return validate(each);
    } catch {
      return undefined;
    }
  });

const isSafe = (changes) => changes.every(({ verdict }) => verdict !== "breaking");

test("a compatible input takes every value that it took, and a compatible output holds no new one", () => {
  const ajv = new Ajv2020({
    strict: false,
    meta: false,
    validateSchema: false,
    allErrors: true,
    code: { optimize: false },
  });
  let widenings = 0;
  const check = (narrow, wide) => {
    if (!isSafe(sentChanges("input", narrow, wide)) && !isSafe(receivedChanges("output", wide, narrow))) return;
    const [before, after] = [narrow, wide].map((each) => verdictsOf(ajv.compile(each)));
    expect(VALUES.filter((_, i) => before[i] === true && after[i] === false)).toEqual([]);
    if (VALUES.some((_, i) => before[i] === false && after[i] === true)) widenings++;
  };
  fc.assert(
    fc.property(pair, ([one, other]) => {
      check(one, other);
      check(other, one);
    }),
    { seed: SEED, numRuns: RUNS },
  );
  // Calling every change a break would pass the rest.
  expect(widenings).toBeGreaterThan(RUNS / 3);
});

test("draft-07 tuples and definitions are read, and a reference that cannot be followed is a break", () => {
  const tuple = (type) => ({
    items: [{ $ref: "#/definitions/n" }],
    additionalItems: false,
    definitions: { n: { type } },
  });
  expect(isSafe(sentChanges("input", tuple("integer"), tuple("number")))).toBe(true);
  expect(sentChanges("input", tuple("number"), tuple("integer"))).toEqual([
    { verdict: "breaking", text: "input[0] no longer accepts a fraction." },
  ]);
  const anchored = (type) => ({ items: { $ref: "#n" }, $defs: { n: { $anchor: "n", type } } });
  expect(sentChanges("input", anchored("integer"), anchored("number"))[0].text).toContain("cannot be shown");
  const aside = (type) => ({ items: { $ref: "#/x-types/n" }, "x-types": { n: { type } } });
  expect(isSafe(sentChanges("input", aside("number"), aside("integer")))).toBe(false);
});

test("every pair of limits is judged soundly at its edges, which samples seldom meet", () => {
  const bounds = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"];
  const schemas = [
    ...["integer", "number"].flatMap((type) =>
      bounds.flatMap((bound) => [0.5, 1, 2].map((at) => ({ type, [bound]: at }))),
    ),
    ...["minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"].flatMap((bound) =>
      [1, 2].map((at) => ({ [bound]: at })),
    ),
    ...SCALARS.map((each) => ({ const: each })),
  ];
  const ajv = new Ajv2020({ strict: false });
  const judged = schemas.map((each) => ({ each, verdicts: verdictsOf(ajv.compile(each)) }));
  const unsound = judged.flatMap((narrow) =>
    judged
      .filter((wide) => narrow.verdicts.some((isValid, i) => isValid && !wide.verdicts[i]))
      .filter((wide) => isSafe(sentChanges("input", narrow.each, wide.each)))
      .map((wide) => [narrow.each, wide.each]),
  );
  expect(unsound).toEqual([]);
});
