// For each keyword, a schema and the value that costs it most. `text(n)` is that value's JSON, of about n bytes.
const repeated = (n, item) => `[${Array(Math.ceil(n / (item.length + 1))).fill(item)}]`;
const listOf = (n, size, make) => `[${Array.from({ length: Math.ceil(n / size) }, (_, i) => make(i))}]`;
const fieldsOf = (n, value) => `{${Array.from({ length: Math.ceil(n / 14) }, (_, i) => `"k${i}":${value}`)}}`;
const string = (n, part, start = "", end = "") => JSON.stringify(start + part.repeat(n / part.length) + end);
const chains = (n, open, leaf, close, depth = 400) => repeated(n, open.repeat(depth) + leaf + close.repeat(depth));

export const SECRET = "a-secret-key";
const INTEGER = { type: "integer" };
const list = (items, more) => ({ type: "array", items, ...more });
const object = (properties, more) => ({ type: "object", properties, ...more });
const NODE = { $ref: "#/$defs/node" };
const recursive = (node) => ({ schema: list(NODE), $defs: { node } });
const CODES = Array.from({ length: 3000 }, (_, i) => `code-${i}`);

const valid = (schema, text, more) => ({ schema, text, isValid: true, ...more });
const invalid = (schema, text, more) => ({ schema, text, isValid: false, ...more });
const each = (item) => (n) => repeated(n, item);

/** The start and the repeated part of a text that keeps each format's check going longest. */
const FORMATS = {
  "date-time": ["2026-01-01T00:00:00.", "0"],
  "iso-date-time": ["", "t"],
  date: ["", "0"],
  time: ["00:00:00.", "0"],
  "iso-time": ["00:00:00.", "0"],
  duration: ["P", "1"],
  uri: ["a://", "a:"],
  "uri-reference": ["//", "a:"],
  "uri-template": ["{", "a,"],
  url: ["http://", "a:"],
  email: ["", "a."],
  hostname: ["", "a."],
  ipv4: ["", "1"],
  ipv6: ["", "a:"],
  regex: ["", "(a)"],
  uuid: ["", "a"],
  "json-pointer": ["", "/a"],
  "json-pointer-uri-fragment": ["#", "/a"],
  "relative-json-pointer": ["0", "/a"],
  byte: ["", "AAAA"],
};

export const WORST_CASES = {
  "type, valid": valid(list(INTEGER), each("123")),
  type: invalid(list(INTEGER), each('"x"')),
  "type, repaired": valid(list(INTEGER), each('"5"')),
  "type, nearly JSON": invalid(list(list(INTEGER)), each('"[x"')),
  "type, repaired JSON": valid(list(list(INTEGER)), each('"[1,2,3]"')),
  "type, null left out": valid(list(object({ a: INTEGER })), each('{"a":null}')),
  "type, big integers": invalid(list(INTEGER), each("9007199254740993")),
  enum: invalid(list({ enum: CODES }), each('"code-x"')),
  "enum, valid": valid(list({ enum: CODES }), each('"code-2999"')),
  const: invalid(list({ const: { a: [1, 2] } }), each('{"a":[1,3]}')),
  "minimum, maximum, multipleOf": invalid(
    list({ minimum: 5, maximum: 1, exclusiveMinimum: 5, exclusiveMaximum: 1, multipleOf: 2 }),
    each("3"),
  ),
  "minLength, maxLength": invalid({ minLength: 1, maxLength: 5 }, (n) => string(n / 2, "😀")),
  pattern: invalid(list({ pattern: "^[a-z]+$" }), each('"abc1"')),
  ...Object.fromEntries(
    Object.entries(FORMATS).map(([format, [start, part]]) => [
      `format: ${format}`,
      invalid({ type: "string", format }, (n) => string(n, part, start, format === "regex" ? "(" : " ~")),
    ]),
  ),
  "format: byte, valid": valid({ type: "string", format: "byte" }, (n) => string(n, "AAAA")),
  "format: uri, valid": valid({ type: "string", format: "uri" }, (n) => string(n, "A", "data:image/png;base64,")),
  "format: url, many": invalid(list({ format: "url" }), each(string(8000, "a:@a.co/", "http://", " "))),
  "format: regex, many": valid(list({ format: "regex" }), each(string(8000, "a|"))),
  "minItems, maxItems": invalid(list(list({}, { minItems: 3, maxItems: 1 })), each("[1,2]")),
  uniqueItems: valid(list({}, { uniqueItems: true }), (n) => listOf(n, 12, (i) => `{"a":${i}}`)),
  "uniqueItems, of strings": valid(list({ type: "string" }, { uniqueItems: true }), (n) =>
    listOf(n, 9, (i) => `"${i}"`),
  ),
  "uniqueItems, of empty values": valid(list({}, { uniqueItems: true }), (n) =>
    listOf(
      n,
      44,
      (i) => `[${Array.from(i.toString(6).padStart(8, "0"), (d) => ["null", "0", "false", '""', "[]", "{}"][d])}]`,
    ),
  ),
  "uniqueItems, nested": valid(list(NODE), (n) => `[${"[0,".repeat(400)}${listOf(n, 7, String)}${"]".repeat(400)}]`, {
    $defs: { node: { items: NODE, uniqueItems: true } },
  }),
  "contains, minContains": invalid({ contains: { const: 1 }, minContains: 2, maxContains: 3 }, each("2")),
  "prefixItems, unevaluatedItems": invalid({ prefixItems: [INTEGER], unevaluatedItems: INTEGER }, each('"x"')),
  required: invalid(list({ type: "object", required: ["a", "b", "c", "d"] }), each('{"z":1}')),
  "dependentRequired, dependentSchemas": invalid(
    list({ dependentRequired: { a: ["b"] }, dependentSchemas: { a: { required: ["c"] } } }),
    each('{"a":1}'),
  ),
  "minProperties, maxProperties": invalid({ minProperties: 1, maxProperties: 2 }, (n) => fieldsOf(n, "1")),
  additionalProperties: invalid(object({ a: INTEGER }, { additionalProperties: false }), (n) => fieldsOf(n, "1")),
  unevaluatedProperties: invalid({ allOf: [object({ a: INTEGER })], unevaluatedProperties: false }, (n) =>
    fieldsOf(n, "1"),
  ),
  patternProperties: invalid({ patternProperties: { "^k": INTEGER } }, (n) => fieldsOf(n, '"x"')),
  propertyNames: invalid({ propertyNames: { maxLength: 1 } }, (n) => fieldsOf(n, "1")),
  default: valid(list(object({ a: INTEGER, b: { default: 1 } })), each('{"a":1}')),
  "anyOf, valid": valid({ anyOf: [list(INTEGER), list({ type: "string" })] }, each('"x"')),
  anyOf: invalid(list({ anyOf: [object({ a: INTEGER }), object({ a: { type: "null" } })] }), each('{"a":"x"}')),
  oneOf: invalid(list({ oneOf: [INTEGER, { minimum: 0 }] }), each("123")),
  "allOf, not": invalid(list({ allOf: [{ not: INTEGER }, { not: { minimum: 0 } }] }), each("123")),
  // oxlint-disable-next-line unicorn/no-thenable -- It is JSON Schema's keyword.
  "if, then, else": invalid(list({ if: INTEGER, then: { minimum: 500 }, else: false }), each("123")),
  $ref: { ...recursive(object({ a: INTEGER, next: NODE })), text: each('{"a":"x"}'), isValid: false },
  "$ref, deep": {
    ...recursive(object({ a: INTEGER, next: NODE })),
    text: (n) => chains(n, '{"a":"x","next":', "{}", "}"),
    isValid: false,
  },
  ...Object.fromEntries(
    [
      ["anyOf", '{"a":"x","b":"x"}', false],
      ["allOf", "{}", true],
      ["anyOf", '{"a":"1","b":"x"}', true],
    ].map(([keyword, leaf, isValid], index) => [
      `$ref in each branch of ${keyword}${index === 2 ? ", repaired" : ""}`,
      {
        ...recursive({ [keyword]: [object({ a: INTEGER, next: NODE }), object({ b: INTEGER, next: NODE })] }),
        text: (n) => chains(n, '{"next":', leaf, "}", 100),
        isValid,
      },
    ]),
  ),
  "path, too long": invalid({ type: "string", path: "read" }, (n) => string(n, "a/"), { isShort: true }),
  "path, too many": invalid({ type: "string[]", path: "read" }, each('"a"'), { isShort: true }),
  "path, beside much else": valid(
    { fields: { file: { type: "string", path: "read" }, rows: "object[]" } },
    (n) => `{"file":${string(4000, "a/")},"rows":${repeated(n, '{"a":1}')}}`,
    { isShort: true },
  ),
  "a secret, masked": valid({ type: "string" }, (n) => string(n, `${SECRET} `), { isEchoed: true }),
  "nearly a secret": valid({ type: "string" }, (n) => string(n, SECRET.slice(0, -1)), { isEchoed: true }),
};

export const toolOf = (name) => `t${Object.keys(WORST_CASES).indexOf(name)}`;

/** A tool for each case, and `parse` and `echo`, which check nothing. */
export function worstCaseProject() {
  const tool = (input, isEchoed) => ({
    description: "A tool.",
    hints: ["read-only"],
    handler: `../handlers.ts#${isEchoed ? "echo" : "ok"}`,
    ...input,
  });
  const tools = Object.entries(WORST_CASES).map(([name, { schema, $defs, isShort, isEchoed }]) => [
    toolOf(name),
    tool(isShort ? { input: { v: schema } } : { inputSchema: object({ v: schema }, { $defs }) }, isEchoed),
  ]);
  const free = { input: { v: "any" } };
  return {
    "specs/tools.yaml": JSON.stringify({
      config: { key: { type: "string", secret: true, env: "WORST_KEY" } },
      tools: { ...Object.fromEntries(tools), parse: tool(free), echo: tool(free, true) },
    }),
    "handlers.ts": 'export const ok = () => "ok";\nexport const echo = ({ v }) => v;\n',
  };
}

/** As a line of stdio. */
export function callOf(tool, text) {
  return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"${tool}","arguments":{"v":${text}}}}\n`;
}
