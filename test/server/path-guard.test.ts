// For any schema that compiles, no value at a `path` field reaches a backend unguarded. `SEED` picks other samples.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { dice } from "../stress/scale.js";
import { build, makeFolder, read } from "../support/project.js";
import { connect, errorCodeOf, textOf } from "../support/wire.js";

const MARK = "x-toolwright-path";
const PATH = { type: "string", path: "read" };
const NAMES = ["a", "b", "ab"];
const { below, pick } = dice();
const some = (most, make) => Array.from({ length: 1 + below(most) }, make);

function randomSchema(depth) {
  if (depth === 0)
    return pick([PATH, PATH, { type: "string" }, { type: "integer" }, { type: "string", minLength: 2 }, "any"]);
  const inner = () => randomSchema(below(depth));
  const parts = [
    () => ({ properties: Object.fromEntries(some(2, () => [pick(NAMES), inner()])) }),
    () => ({ patternProperties: { "^a": inner() } }),
    () => ({ additionalProperties: pick([inner(), false]) }),
    () => ({ unevaluatedProperties: pick([inner(), false]) }),
    () => ({ required: [pick(NAMES)] }),
    () => ({ prefixItems: [inner()] }),
    () => ({ items: inner() }),
    () => ({ unevaluatedItems: inner() }),
    () => ({ allOf: some(2, inner) }),
    () => ({ anyOf: some(3, inner) }),
    () => ({ oneOf: some(2, inner) }),
    () => ({ dependentSchemas: { a: { type: "any", properties: { b: "any" } } } }),
    () => ({ allOf: ["Shared", inner()] }),
  ];
  return Object.assign({ type: "any" }, ...some(3, () => pick(parts)()));
}

function randomValue(depth) {
  const inner = () => randomValue(below(depth));
  if (depth === 0) return pick(["f", "ff", "f", 1]);
  return below(3) ? Object.fromEntries(some(3, () => [pick(NAMES), inner()])) : some(2, inner);
}

/**
 * JSON Schema's own rules, for the keywords above: nothing if the value fails, and else the places that are marked and
 * the members that were evaluated. Ajv is no judge, since it loses track of the latter.
 */
function evaluate(root, schema, value, place) {
  if (typeof schema === "boolean") return schema ? { places: [], seen: [] } : undefined;
  const type = Array.isArray(value) ? "array" : typeof value === "number" ? "integer" : typeof value;
  if (![schema.type ?? type].flat().includes(type) || (type === "string" && value.length < schema.minLength))
    return undefined;
  if (type === "object" && schema.required?.some((name) => !(name in value))) return undefined;
  const here = (part) => evaluate(root, part, value, place);
  const target = schema.$ref
    ?.split("/")
    .slice(1)
    .reduce((outer, key) => outer[key], root);
  const dependent = type === "object" && "a" in value ? schema.dependentSchemas?.a : undefined;
  const parts = [target ?? [], schema.allOf ?? [], dependent ?? []].flat().map(here);
  for (const keyword of ["anyOf", "oneOf"].filter((each) => each in schema)) {
    const passed = schema[keyword].map(here).filter(Boolean);
    parts.push(...(passed.length === 0 || (keyword === "oneOf" && passed.length > 1) ? [undefined] : passed));
  }
  if (parts.includes(undefined)) return undefined;
  const seen = parts.flatMap((part) => part.seen);
  const places = [...(type === "string" && schema[MARK] ? [place] : []), ...parts.flatMap((part) => part.places)];
  for (const key of typeof value === "object" ? Object.keys(value) : []) {
    const [listed, others, unevaluated] =
      type === "array"
        ? [[schema.prefixItems?.[key]], schema.items, schema.unevaluatedItems]
        : [
            [schema.properties?.[key], key.startsWith("a") ? schema.patternProperties?.["^a"] : undefined],
            schema.additionalProperties,
            schema.unevaluatedProperties,
          ];
    const choices = [listed, [others], seen.includes(key) ? [] : [unevaluated]];
    const governing = choices.map((list) => list.filter((each) => each !== undefined)).find((list) => list.length > 0);
    for (const inner of governing ?? []) {
      const found = evaluate(root, inner, value[key], `${place}/${key}`);
      if (!found) return undefined;
      places.push(...found.places);
      seen.push(key);
    }
  }
  return { places, seen };
}

/** Serves those that compile. */
async function serve(inputs) {
  const tool = (input) => ({ description: "Echo.", hints: ["read-only"], handler: "../echo.mjs", input });
  const files = inputs.map((input, index) => [
    `specs/t${index}.yaml`,
    JSON.stringify({ tools: { [`t${index}`]: tool(input) } }),
  ]);
  const schemas = { Shared: { anyOf: [PATH, "object", "Shared[]"] } };
  const dir = makeFolder({
    ...Object.fromEntries(files),
    "specs/a.yaml": JSON.stringify({ server: { arguments: "strict" }, schemas }),
    "echo.mjs": "export default (input) => JSON.stringify(input);",
  });
  const { server } = await build(dir).catch(({ message }) => {
    for (const [file] of message.matchAll(/^specs\/t\d+\.yaml(?=[:\d]+ error)/gm))
      fs.rmSync(path.join(dir, file), { force: true });
    return build(dir);
  });
  const root = makeFolder();
  const catalog = JSON.parse(read(dir, "generated/catalog.json"));
  return { root, tools: catalog.tools, wire: await connect(server, { args: ["--workspace", root] }) };
}

test("every string at a marked place of a random schema is guarded", async () => {
  const { root, tools, wire } = await serve(Array.from({ length: 150 }, () => ({ v: randomSchema(3) })));
  let checked = 0;
  for (const { name, guardedInput } of tools.filter((tool) => tool.guardedInput)) {
    const cases = Array.from({ length: 100 }, () => ({ v: randomValue(below(4)) }))
      .map((input) => ({ input, places: evaluate(guardedInput, guardedInput, input, "")?.places ?? [] }))
      .filter(({ places }) => places.length > 0);
    for (const { input, places } of cases.slice(0, 10)) {
      const result = await wire.call(name, input);
      if (result.isError) continue;
      const at = (place) =>
        place
          .split("/")
          .slice(1)
          .reduce((value, key) => value[key], JSON.parse(textOf(result)));
      const unguarded = places.filter((place) => path.dirname(at(place)) !== root);
      expect(unguarded, JSON.stringify({ guardedInput, input })).toEqual([]);
      checked++;
    }
  }
  expect(checked).toBeGreaterThan(200);
});

test("unions that multiply to hundreds of alternatives keep their guard, and only where it belongs", async () => {
  const union = (tag, more) => ({
    anyOf: Array.from({ length: 17 }, (_, index) => ({ fields: { [tag]: { const: index }, ...more(index) } })),
  });
  const second = union("b", (index) => ({ file: index === 0 ? "string" : PATH }));
  const { wire } = await serve([{ v: { allOf: [union("a", () => ({})), second] } }]);
  expect(errorCodeOf(await wire.call("t0", { v: { a: 1, b: 16, file: "../x" } }))).toBe("outside-workspace");
  expect(textOf(await wire.call("t0", { v: { a: 1, b: 0, file: "../x" } }))).toContain('"../x"');
});
