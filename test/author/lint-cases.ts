export const tool = (more) => ({ description: "Do it.", hints: ["read-only"], ...more });
export const field = (schema) => ({ input: { a: { description: "A.", ...schema } } });
export const plain = (more) => ({ inputSchema: { type: "object", properties: {}, ...more } });
export const many = (count, more) => Object.fromEntries(Array.from({ length: count }, (_, i) => [`t${i}`, tool(more)]));
export const one = (more, name = "t") => ({ tools: { [name]: tool(more) } });
const long = (middle) => `${"a".repeat(15)}${middle}${"z".repeat(30)}`;

/** For each rule: a spec that breaks it alone, words of its message, and the nearest spec that passes. */
export const CASES = {
  "missing-hint": [one({ hints: ["idempotent"] }), "destructive", one({ hints: ["additive"] })],
  "missing-description": [one({ input: { a: "string" } }), '"a"', one(field({ type: "string" }))],
  "name-characters": [one({}, "notes.add"), /Claude Desktop.*"notes_add"/, one({}, "notes-add")],
  "name-length": [one({}, "t".repeat(49)), /Gemini CLI.* by 1\./, one({}, "t".repeat(48))],
  "name-collision": [
    { server: { lint: { "name-length": "off" } }, tools: { [long("read")]: tool(), [long("list")]: tool() } },
    "Gemini CLI",
    { server: { lint: { "name-length": "off" } }, tools: { [long("get")]: tool(), [long("set")]: tool() } },
  ],
  "argument-name": [
    one(plain({ properties: { "ids[]": { description: "A." } } })),
    /Anthropic.*"ids\[\]"/,
    one(plain({ properties: { "a.b-c": { description: "A." } } })),
  ],
  "reserved-argument": [
    one({ input: { wait_for_previous: { type: "string", description: "A." } } }),
    "Gemini CLI",
    one(field({ fields: { wait_for_previous: "string" } })),
  ],
  "description-length": [one({ description: "d".repeat(1025) }), "Azure", one({ description: "d".repeat(1024) })],
  "instructions-length": [
    { server: { instructions: "i" }, groups: { g: { instructions: "i".repeat(4094) } } },
    /4097 .*Claude Code/,
    { server: { instructions: "i" }, groups: { g: { instructions: "i".repeat(4093) } } },
  ],
  "instructions-summary": [
    { groups: { g: { instructions: "i".repeat(251) } } },
    /251 .*Codex/,
    { server: { instructions: `${"i".repeat(250)}\n${"i".repeat(251)}` } },
  ],
  "tool-count": [
    { tools: many(41) },
    /Cursor.*--search/,
    { tools: { ...many(40), h: tool({ hints: ["hidden", "additive"] }) } },
  ],
  "long-timeout": [one({ timeout: 60 }), "Claude Desktop", one({ timeout: 600, hints: ["read-only", "long-running"] })],
  "schema-size": [
    one(field({ description: "é".repeat(2500) })),
    "Codex",
    one(field({ description: "e".repeat(2500) })),
  ],
  "root-combinator": [one(plain({ anyOf: [{}] })), "Anthropic", one(field({ type: "object", anyOf: [{}] }))],
  "root-condition": [one(plain({ not: { required: ["a"] } })), "VS Code", one(field({ not: { type: "null" } }))],
  "missing-properties": [one({ inputSchema: { type: "object" } }), "OpenAI", one()],
  "unlisted-required": [one(plain({ required: ["a"] })), /VS Code.*"a"/, one(plain({ required: [] }))],
  "union-argument": [one(field({ type: "string | string[]" })), "Claude Desktop", one(field({ type: "string[]" }))],
  "schema-dialect": [
    one({ outputSchema: { $schema: "http://json-schema.org/draft-07/schema#", type: "object" } }),
    /"output".*Claude Desktop/,
    one({ outputSchema: { type: "object" } }),
  ],
  "boolean-schema": [
    one({ outputSchema: { type: "object", properties: { a: true } } }),
    "Claude Desktop",
    one({ output: { a: "any" } }),
  ],
  "schema-ref": [
    { schemas: { Box: { fields: { "in?": "Box" } } }, ...one(field({ type: "Box" })) },
    "Gemini",
    { schemas: { Box: { fields: { $ref: "string" } } }, ...one(field({ type: "Box" })) },
  ],
  "array-items": [
    one(plain({ properties: { a: { description: "A.", type: "array" } } })),
    "VS Code",
    one(field({ type: "any[]" })),
  ],
  tuple: [
    one(
      plain({
        properties: {
          a: { description: "A.", type: "array", prefixItems: [{ type: "string" }], items: { type: "integer" } },
        },
      }),
    ),
    "Gemini CLI",
    one({ outputSchema: { type: "object", properties: { a: { prefixItems: [{}] } } } }),
  ],
  "type-array": [
    one(plain({ properties: { a: { description: "A.", type: ["string", "null"] } } })),
    /Cursor.*--compat portable/,
    one({ outputSchema: { properties: { a: { type: ["string", "null"] } } } }),
  ],
  "null-default": [one(field({ default: null })), "desktop app", one(field({ default: 0 }))],
  "pattern-backtracking": [
    one(field({ type: "string", pattern: String.raw`^(\w+\s?)*$` })),
    "may backtrack",
    one(field({ type: "string", pattern: String.raw`^\w+(\s\w+)*$` })),
  ],
  "pattern-lookaround": [
    one(field({ type: "string", pattern: "^(?!a)" })),
    "OpenAI",
    one(field({ type: "string", pattern: String.raw`\(?=[(?!](?<name>a)` })),
  ],
  "pattern-unicode": [
    one(field({ type: "string", pattern: String.raw`^[\p{L} ]+$` })),
    "OpenAI",
    one(field({ type: "string", pattern: String.raw`\\p{2}` })),
  ],
  "const-value": [one(field({ const: "a" })), "--compat gemini", one(field({ fields: { const: "string" } }))],
  "number-enum": [one(field({ enum: [1, 2] })), "Gemini", one(field({ enum: ["1", "2"] }))],
  "string-format": [
    one(field({ type: "string", format: "uri" })),
    "Gemini's API and OpenAI",
    one(field({ type: "string", format: "date-time" })),
  ],
};
