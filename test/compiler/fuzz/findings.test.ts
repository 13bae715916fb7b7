// The smallest input for each kind of fault that long runs have found.
import { expect, test } from "vitest";
import { check } from "../../../generator/compile.js";
import { Validation } from "../../../generator/model/validation.js";
import { makeFolder } from "../../support/project.js";

const tool = (parts, rest) =>
  JSON.stringify({
    tools: { t: { description: "A tool.", hints: ["additive"], command: ["true"], ...parts } },
    ...rest,
  });
const chain = (length, link) => ({
  schemas: Object.fromEntries(
    Array.from({ length }, (_, index) => [`T${index}`, index === 0 ? "object" : link(`T${index - 1}`)]),
  ),
});
const plainChain = Array.from({ length: 1001 }, (_, index) => [
  index,
  { items: { $ref: `#/$defs/${(index + 1) % 1001}` } },
]);

test.for([
  ["an empty enum beside a const", tool({ input: { a: { enum: [], const: 1 } } }), "bad-value"],
  ["a key of 200,000 characters", `tools:\n  a: b\n  ${"9".repeat(200_000)}: c`, "yaml-syntax"],
  ["half a surrogate pair in a name", tool({ input: { "\ud800": "string" } }), "bad-name"],
  ["a root that is its own target", tool({ outputFile: true, inputSchema: { $ref: "#", anyOf: [{}] } }), "bad-ref"],
  ["a reference that cannot be decoded", tool({ outputFile: true, inputSchema: { $ref: "#/%" } }), "bad-ref"],
  [
    "a default of a broken type",
    tool({ input: { a: { type: "A[]", default: [1] } } }, { schemas: { A: { enum: [] } } }),
    "bad-value",
  ],
  [
    "unions that double",
    tool(
      { input: { a: "T39" } },
      chain(40, (next) => `${next} | ${next}`),
    ),
    "too-large",
  ],
  [
    "defaults that double",
    tool(
      {},
      chain(40, (next) => ({ fields: { a: next, b: next }, default: {} })),
    ),
    "too-large",
  ],
  [
    "a long chain of names",
    tool(
      { input: { a: "T999" } },
      chain(1000, (next) => `${next}[]`),
    ),
    "too-large",
  ],
  [
    "a long chain of references",
    tool({ inputSchema: { $ref: "#/$defs/0", $defs: Object.fromEntries(plainChain) } }),
    "too-large",
  ],
])("%s is refused", async ([, text, code]) => {
  const { diagnostics } = await check(makeFolder({ "specs/a.yaml": text }));
  expect(diagnostics.filter(({ severity }) => severity === "error")[0]).toMatchObject({ code });
});

test("patternProperties holds beside a branch that fails, or that takes every field", () => {
  const branches = { anyOf: [{ anyOf: [{ additionalProperties: false }, {}] }, {}] };
  const schema = { ...branches, patternProperties: { a: { type: "integer" } } };
  const passes = (checked, value) => new Validation().faults(checked, value).length === 0;
  expect([{ a: 1, b: "" }, { a: "" }].map((value) => passes(schema, value))).toEqual([true, false]);
  const closed = { ...schema, unevaluatedProperties: false };
  expect([{ a: 1 }, { a: 1, b: "" }].map((value) => passes(closed, value))).toEqual([true, false]);
});
