// Specs that are built from the grammars of types, of JSON Schema and of placeholders. Most are nearly right.
import { ODD_TEXTS } from "./mutations.js";

const TYPES = ["string", "integer", "number", "boolean", "object", "array", "null"];
const PATTERNS = ["a", "^b", "", "\\-", "\\p{L}", "/", "\n", "\u2028", "(?<n>a)", "\\"];
const NUMBERS = [0, 1, 2, 3, 0.5, -1, 1e21, 1e-7];

const name = (chance) => (chance.oneIn(12) ? chance.pick(ODD_TEXTS) : chance.pick(["a", "b", "c"]));
const mapOf = (chance, key, make) => Object.fromEntries(chance.some(0, 3, () => [key(chance), make()]));

export function jsonValue(chance, depth = 3) {
  const inner = () => jsonValue(chance, depth - 1);
  if (depth > 0 && !chance.oneIn(3)) return chance.oneIn(3) ? chance.some(0, 3, inner) : mapOf(chance, name, inner);
  return chance.either(
    () => chance.pick([null, true, false, "5", "true", "[]", '{"a":1}']),
    () => chance.pick(NUMBERS),
    () => name(chance),
  );
}

/** Keywords of JSON Schema, with `inner` for each schema inside. */
function keywords(chance, inner, own) {
  const count = () => chance.below(3);
  const names = () => [...new Set(chance.some(0, 2, () => name(chance)))];
  const each = (words, make) => words.split(" ").map((word) => [word, make]);
  const makers = [
    ...each("allOf anyOf anyOf oneOf prefixItems", () => chance.some(1, 3, inner)),
    ...each("not if then else items contains propertyNames contentSchema", inner),
    ...each("additionalProperties unevaluatedProperties unevaluatedItems", () => chance.oneIn(2) && inner()),
    ...each("properties properties properties dependentSchemas", () => mapOf(chance, name, inner)),
    ["patternProperties", () => mapOf(chance, () => chance.pick(PATTERNS), inner)],
    ...each("minLength maxItems minItems minProperties minContains maxContains", count),
    ...each("minimum exclusiveMaximum multipleOf", () => chance.pick(NUMBERS)),
    ...each("const default", () => jsonValue(chance, 2)),
    ...each("enum examples", () => chance.some(0, 3, () => jsonValue(chance, 1))),
    ...each("description x-mcp-header", () => name(chance)),
    ["required", names],
    ["dependentRequired", () => mapOf(chance, name, names)],
    ["uniqueItems", () => true],
    ["pattern", () => chance.pick(PATTERNS)],
    ["format", () => chance.pick(["date", "uri", "int32", "regex", "byte", "password", "constructor"])],
    ...own,
    ...own,
  ];
  return Object.fromEntries(
    chance.some(0, 4, () => chance.pickFavourite(makers)).map(([word, make]) => [word, make()]),
  );
}

function expression(chance, depth = 3) {
  const inner = () => expression(chance, depth - 1);
  if (depth === 0 || chance.oneIn(2)) return chance.oneIn(40) ? name(chance) : chance.pick([...TYPES, "any", "A", "B"]);
  return chance.either(
    () => `${inner()}[]`,
    () => `${inner()} | ${inner()}`,
    () => `(${inner()})`,
  );
}

function fields(chance, depth) {
  return mapOf(
    chance,
    () => name(chance) + chance.pick(["", "", "?"]),
    () => shorthand(chance, depth),
  );
}

function shorthand(chance, depth) {
  if (depth === 0 || chance.oneIn(3)) return expression(chance);
  const inner = () => shorthand(chance, depth - 1);
  return keywords(chance, inner, [
    ["type", () => chance.either(inner, () => chance.some(1, 2, () => expression(chance)))],
    ["fields", () => fields(chance, depth - 1)],
    ["$ref", () => chance.pick(["A", "#/schemas/B"])],
    chance.oneIn(4) ? ["path", () => "read"] : ["fields", () => fields(chance, 0)],
  ]);
}

function plainSchema(chance, depth) {
  if (depth === 0 || chance.oneIn(6)) return chance.pick([true, false, {}, { type: chance.pick(TYPES) }]);
  const inner = () => plainSchema(chance, depth - 1);
  const reference = () =>
    chance.oneIn(6)
      ? chance.pick([
          "#a",
          "a",
          "#/properties/a",
          "#/default",
          "#/const/a",
          "#/enum/0",
          "#/$defs",
          "#/x-a",
          name(chance),
        ])
      : chance.pick(["#", "#/$defs/a", "#/$defs/b"]);
  return keywords(chance, inner, [
    ["type", () => (chance.oneIn(2) ? chance.pick(TYPES) : chance.some(1, 3, () => chance.pick(TYPES)))],
    [chance.pick(["$ref", "$ref", "$dynamicRef"]), reference],
    chance.pick([
      [chance.pick(["$id", "$anchor", "$dynamicAnchor"]), () => name(chance)],
      ["items", () => chance.some(0, 2, inner)],
      ["additionalItems", inner],
      ["dependencies", () => mapOf(chance, name, () => chance.either(inner, () => [name(chance)]))],
      [chance.pick(["x-a", "nullable", "$async", "id", "discriminator"]), () => jsonValue(chance)],
    ]),
  ]);
}

function toolWith(chance, parts) {
  const examples = chance.oneIn(6) && [{ input: { a: jsonValue(chance) }, output: jsonValue(chance) }];
  const extras = chance.oneIn(3) && { group: "g", outputFile: chance.oneIn(2), opensSession: chance.oneIn(2) };
  const tool = { description: "A tool.", hints: ["additive"], ...(examples && { examples }), ...extras, ...parts };
  return { groups: { g: { description: "A group.", stateful: true } }, tools: { t: tool } };
}

export function typesSpec(chance) {
  const small = () => (chance.oneIn(2) ? { fields: fields(chance, 1) } : shorthand(chance, 2));
  const parts = chance.either(
    () => ({ input: fields(chance, 3) }),
    () => ({ output: fields(chance, 3) }),
    () => ({ input: "A", output: expression(chance) }),
  );
  const config = chance.oneIn(5) && { config: { a: shorthand(chance, 2) } };
  return { schemas: { A: small(), B: chance.oneIn(2) ? "string" : small() }, ...config, ...toolWith(chance, parts) };
}

export function plainSpec(chance) {
  const $defs = { a: plainSchema(chance, 2), b: plainSchema(chance, 1) };
  const root = chance.oneIn(2) ? plainSchema(chance, 3) : { properties: { a: plainSchema(chance, 3) } };
  return toolWith(chance, { [chance.pick(["inputSchema", "outputSchema"])]: { ...root, $defs } });
}

export function placeholdersSpec(chance) {
  const piece = () =>
    chance.either(
      () => `{${chance.pick(["a", "b", "c", "list", "file", "config.base"])}}`,
      () => chance.pick(["x", "-", "/", "./", "=", " ", "?", "&", "{", "}", "{{a}}", "{+a}", "{}", "{config.}"]),
      () => (chance.oneIn(4) ? chance.pick([name(chance), `{${name(chance)}}`, "{config.key}"]) : "y"),
    );
  const text = () =>
    chance.oneIn(10) ? chance.pick([{ literal: piece() }, 1, true, null]) : chance.some(1, 3, piece).join("");
  const value = () =>
    chance.either(
      text,
      text,
      () => chance.some(0, 2, text),
      () => mapOf(chance, name, text),
    );
  const element = () =>
    chance.oneIn(3)
      ? chance.either(
          () => chance.some(0, 2, element),
          () => ({
            if: chance.pick(["a", "{b}", "config.base", piece()]),
            // oxlint-disable-next-line unicorn/no-thenable -- It is the spec's key.
            then: element(),
            ...options({ is: text, else: element }),
          }),
        )
      : text();
  const options = (makers) =>
    Object.fromEntries(Object.entries(makers).flatMap(([key, make]) => (chance.oneIn(5) ? [[key, make()]] : [])));
  const parameters = () =>
    mapOf(chance, name, () =>
      chance.oneIn(3) ? { value: value(), style: chance.pick(["form", "json", "simple"]) } : text(),
    );
  const command = () => ({
    run: [chance.oneIn(6) ? element() : "program", ...chance.some(0, 3, element)],
    ...options({ stdin: value, cwd: text, env: () => ({ A: text() }), match: () => chance.pick(PATTERNS) }),
  });
  const http = () => ({
    url: chance.pick(["{config.base}/", "http://127.0.0.1/", "http://", ""]) + chance.some(0, 3, piece).join(""),
    ...options({ query: parameters, headers: parameters, cookies: parameters, errors: () => ({ 404: text() }) }),
    ...options({
      body: value,
      multipart: parameters,
      file: text,
      basicAuth: () => ({ user: text(), password: text() }),
    }),
  });
  const input = {
    a: "string",
    b: { enum: ["x", 1] },
    "c?": shorthand(chance, 1),
    list: "string[]",
    file: { path: "read" },
  };
  const backend = chance.either(
    () => ({ command: command() }),
    () => ({ command: { platforms: { linux: command(), other: command().run } } }),
    () => ({ http: http() }),
    () => ({ http: http() }),
  );
  return {
    schemas: { A: "string", B: "integer" },
    config: { base: "string", key: { type: "string", secret: true, env: "KEY" } },
    ...toolWith(chance, { input, ...backend }),
  };
}

/** Small specs that stand for something very deep, very wide, or doubling at each step. */
export function extremeSpec(chance) {
  const count = chance.pick([8, 40, 95, 190, 990, 3000]);
  const many = (make) => Array.from({ length: count }, (_, index) => make(index));
  const link = chance.pick([
    (next) => next,
    (next) => ({ items: next }),
    (next) => ({ not: next }),
    (next) => ({ properties: { a: next } }),
    (next) => ({ properties: { a: next, b: next }, default: {} }),
    (next) => ({ properties: { a: { ...next, properties: { c: {} } }, b: { allOf: [next] } } }),
    (next) => ({ anyOf: [next, next] }),
    (next) => ({ anyOf: [{ items: next }, { properties: { a: next } }] }),
    (next) => ({ allOf: [next, next] }),
    (next) => ({ allOf: [next, { anyOf: [{ required: ["a"] }, { required: ["b"] }] }] }),
  ]);
  const chain = (prefix) => {
    const end = chance.oneIn(3) ? { items: { $ref: `${prefix}T0` } } : { type: "object" };
    return Object.fromEntries([
      ...many((index) => [`T${index}`, link({ $ref: `${prefix}T${index + 1}` })]),
      [`T${count}`, end],
    ]);
  };
  const wide = () =>
    chance.either(
      () => ({ [chance.pick(["anyOf", "oneOf", "allOf", "prefixItems"])]: many((index) => ({ minimum: index })) }),
      () => ({ properties: Object.fromEntries(many((index) => [`a${index}`, { type: "string" }])) }),
      () => ({ not: wide() }),
    );
  const side = chance.pick(["input", "output"]);
  return chance.either(
    () => ({ schemas: chain(""), ...toolWith(chance, { [side]: { a: "T0" } }) }),
    () =>
      toolWith(chance, { [`${side}Schema`]: { properties: { a: { $ref: "#/$defs/T0" } }, $defs: chain("#/$defs/") } }),
    () => toolWith(chance, { [`${side}Schema`]: { properties: { a: wide() } } }),
    () => toolWith(chance, { [side]: { a: `string${"[]".repeat(count)}` } }),
  );
}
