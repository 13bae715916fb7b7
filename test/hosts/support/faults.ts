// For each host that a lint rule names: a spec with the fault, and what the host then does wrong.
// A case is `isMended` if the entry that `mcp install` writes avoids it. One that is `isAlone` spoils other tools too.
const [TEXT, NUMBER] = [{ type: "string" }, { type: "integer" }];
const object = (properties, more) => ({ type: "object", properties, ...more });
const input = (properties, more) => ({ inputSchema: object(properties, more) });
const shown = (chat, name) => JSON.stringify(chat.tool(name)?.sent) ?? "";
const said = async (chat, name, given) => (await chat.call(name, given)).text;
/** Codex's declaration of a tool, without its comments. */
const declared = (chat, name) =>
  chat
    .tool(name)
    .description.replace(/.*declare const|\/\/[^\n]*/gs, "")
    .replace(/\s+/g, " ");

const LONG = "x".repeat(50);
const [HEAD, TAIL] = ["m".repeat(25), "n".repeat(31)];
const DRAFT_7 = "http://json-schema.org/draft-07/schema#";

export const FAULTS = [
  {
    rule: "name-length",
    hosts: ["Gemini CLI"],
    tools: { [`long_${LONG}`]: {} },
    isWrong: (chat) => chat.tools.some(({ name }) => /long_x+\.\.\.x+$/.test(name)),
  },
  {
    rule: "name-length",
    hosts: ["Claude Code"],
    tools: { [`huge_${"x".repeat(115)}`]: {} },
    isWrong: (chat) => chat.tool("sound") && !chat.tools.some(({ name }) => name.includes("huge_")),
  },
  {
    rule: "name-collision",
    hosts: ["Gemini CLI"],
    tools: { [`${HEAD}a${TAIL}`]: {}, [`${HEAD}b${TAIL}`]: {} },
    isWrong: (chat) => chat.tools.filter(({ name }) => name.endsWith("nnnn")).length === 1,
  },
  {
    rule: "name-collision",
    hosts: ["Codex", "OpenAI Agents SDK"],
    isAlone: true,
    tools: { "u-twin": {}, u_twin: {} },
    failsWith: { "OpenAI Agents SDK": "Duplicate tool names" },
    isWrong: (chat) => chat.tools.filter(({ name }) => /u_twin_[\da-f]{12}$/.test(name)).length === 2,
  },
  {
    rule: "argument-name",
    hosts: ["Claude Code"],
    tools: { brackets: input({ "ids[]": TEXT }) },
    isWrong: (chat) => chat.tool("sound") && !chat.tool("brackets"),
  },
  {
    rule: "reserved-argument",
    hosts: ["Gemini CLI"],
    tools: { reserved: input({ wait_for_previous: TEXT }) },
    isWrong: async (chat) => /must be boolean/.test(await said(chat, "reserved", { wait_for_previous: "yes" })),
  },
  {
    rule: "description-length",
    hosts: ["Claude Code"],
    tools: { wordy: { description: `${"a".repeat(4095)}YZ` } },
    isWrong: (chat) => /aY(?!Z)/.test(shown(chat, "wordy")),
  },
  {
    rule: "instructions-length",
    hosts: ["Claude Code"],
    isAlone: true,
    instructions: `Lead.\n${"a".repeat(4089)}YZ`,
    isWrong: ({ prompt }) => /aaY(?!Z)/.test(prompt),
  },
  {
    rule: "instructions-summary",
    hosts: ["Codex"],
    isAlone: true,
    instructions: `${"a".repeat(249)}YZ`,
    isWrong: ({ prompt }) => prompt.includes("a".repeat(240)) && !prompt.includes("aYZ"),
  },
  {
    rule: "long-timeout",
    hosts: ["opencode"],
    isMended: true,
    tools: { slow: { timeout: 90, ...input({ seconds: NUMBER }) } },
    isWrong: async (chat) => /timed out/.test(await said(chat, "slow", { seconds: 62 })),
  },
  {
    rule: "schema-size",
    hosts: ["Codex"],
    isMended: true,
    tools: { large: input({ a: { ...TEXT, description: "word ".repeat(1000) } }) },
    isWrong: (chat) => !chat.tool("large").description.includes("word word"),
  },
  {
    rule: "root-combinator",
    hosts: ["Codex"],
    isMended: true,
    tools: {
      either: input(
        { beside: TEXT },
        { oneOf: [object({ a: TEXT }, { required: ["a"] }), object({ b: TEXT }, { required: ["b"] })] },
      ),
    },
    isWrong: (chat) => !declared(chat, "either").includes("beside"),
  },
  {
    rule: "root-condition",
    hosts: ["Codex with gpt-5.5"],
    tools: { conditional: input({ a: TEXT, b: TEXT }, { dependentRequired: { a: ["b"] } }) },
    isWrong: (chat) => chat.tool("conditional") && !/required/i.test(shown(chat, "conditional")),
  },
  {
    rule: "unlisted-required",
    hosts: ["Codex"],
    isMended: true,
    tools: { unlisted: input({ a: TEXT }, { required: ["needed"] }) },
    isWrong: (chat) => !declared(chat, "unlisted").includes("needed"),
  },
  {
    rule: "boolean-schema",
    hosts: ["Gemini CLI", "opencode"],
    isAlone: true,
    isMended: true,
    tools: { anything: input({ a: true }) },
    isWrong: (chat) => chat.tools.length === 0,
  },
  {
    rule: "array-items",
    hosts: ["Codex"],
    isMended: true,
    tools: { untyped: input({ a: { type: "array" } }) },
    isWrong: (chat) => declared(chat, "untyped").includes("Array<string>"),
  },
  {
    rule: "tuple",
    hosts: ["Codex", "Gemini CLI"],
    isMended: true,
    tools: { pair: input({ a: { type: "array", prefixItems: [TEXT, NUMBER], items: false } }) },
    isWrong: async (chat, host) =>
      host === "Codex"
        ? declared(chat, "pair").includes("Array<string>")
        : !(await said(chat, "pair", { a: ["x", 1] })).includes('{"a":["x",1]}'),
  },
  {
    rule: "tuple",
    hosts: ["Codex"],
    isMended: true,
    tools: { old_pair: input({ a: { type: "array", items: [TEXT, NUMBER] } }, { $schema: DRAFT_7 }) },
    isWrong: (chat) => !chat.tool("old_pair"),
  },
  {
    rule: "tuple",
    hosts: ["Gemini CLI", "opencode"],
    isMended: true,
    tools: {
      gives_pair: {
        ...input({ a: {} }),
        outputSchema: object({ a: { type: "array", prefixItems: [TEXT, NUMBER], items: false } }),
      },
    },
    isWrong: async (chat) => /does not match/.test(await said(chat, "gives_pair", { a: ["x", 1] })),
  },
];

const LETTERS = { a: { ...TEXT, pattern: String.raw`^\p{L}+$` } };
const BOX = { $defs: { Box: object({ size: NUMBER, inner: { $ref: "#/$defs/Box" } }) } };

/** Reports had these hosts fail at what they now take. Their rules name other hosts, or a model's API. */
export const NO_FAULTS = [
  {
    rule: "schema-ref",
    hosts: ["Codex", "Gemini CLI"],
    tools: { nested: input({ box: { $ref: "#/$defs/Box" } }, BOX) },
    given: { box: { inner: { size: 1 } } },
    shows: "size",
  },
  {
    rule: "union-argument",
    hosts: ["Codex", "Claude Code"],
    tools: { union: input({ a: { anyOf: [object({ size: NUMBER }), TEXT] } }) },
    given: { a: { size: 1 } },
    shows: "size",
  },
  {
    rule: "null-default",
    hosts: ["Claude Code"],
    tools: { nothing: input({ a: { default: null } }) },
    given: { a: null },
    shows: '"default":null',
  },
  {
    rule: "pattern-unicode",
    hosts: ["Gemini CLI", "opencode", "Claude Code", "Vercel AI SDK", "OpenAI Agents SDK"],
    isAlone: true,
    tools: { letters: { ...input(LETTERS), outputSchema: object(LETTERS) } },
    given: { a: "é" },
    shows: "p{L}",
  },
  { rule: "name-length", hosts: ["Claude Code"], tools: { [`fair_${LONG}`]: {} }, given: {}, shows: LONG },
  { rule: "name-characters", hosts: ["Gemini CLI"], tools: { "9lives": {} }, given: {}, shows: "mcp_faulty_9lives" },
  {
    rule: "const-value",
    hosts: ["Gemini CLI"],
    tools: {
      plain: input(
        { a: { const: "x" }, b: { enum: [1, 2] }, c: { ...TEXT, format: "uri" }, d: { type: ["string", "null"] } },
        { $schema: DRAFT_7 },
      ),
    },
    given: { a: "x", b: 1, d: null },
    // The rules about Gemini's API are about its other field, `parameters`.
    shows: '"parametersJsonSchema"',
  },
];
