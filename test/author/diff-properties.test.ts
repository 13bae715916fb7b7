// Ajv is the judge: where a change of schema passes as compatible, no value may tell otherwise.
import fc from "fast-check";
import { expect, test } from "vitest";
import { receivedChanges, sentChanges } from "../../generator/commands/diff/schemas.js";
import { eachSubschema } from "../../generator/model/subschemas.js";
import { keyword, RUNS, SCALARS, schema, SEED, VALUES, verdictsOf } from "../support/random-schemas.js";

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

const isSafe = (changes) => changes.every(({ verdict }) => verdict !== "breaking");

test("a compatible input takes every value that it took, and a compatible output holds no new one", () => {
  let widenings = 0;
  const check = (narrow, wide) => {
    if (!isSafe(sentChanges("input", narrow, wide)) && !isSafe(receivedChanges("output", wide, narrow))) return;
    const [before, after] = [narrow, wide].map(verdictsOf);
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

  const judged = schemas.map((each) => ({ each, verdicts: verdictsOf(each) }));
  const unsound = judged.flatMap((narrow) =>
    judged
      .filter((wide) => narrow.verdicts.some((isValid, i) => isValid && !wide.verdicts[i]))
      .filter((wide) => isSafe(sentChanges("input", narrow.each, wide.each)))
      .map((wide) => [narrow.each, wide.each]),
  );
  expect(unsound).toEqual([]);
});
