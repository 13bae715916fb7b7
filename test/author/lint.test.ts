import path from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { check, lint } from "../../generator/compile.js";
import { LINT_RULES } from "../../generator/spec/diagnostics.js";
import { makeFolder, ROOT, toolwright } from "../support/project.js";

const tool = (more) => ({ description: "Do it.", hints: ["read-only"], ...more });
const field = (schema) => ({ input: { a: { description: "A.", ...schema } } });
const plain = (more) => ({ inputSchema: { type: "object", properties: {}, ...more } });
const many = (count, more) => Object.fromEntries(Array.from({ length: count }, (_, i) => [`t${i}`, tool(more)]));
const folderOf = (spec) => makeFolder({ "specs/a.yaml": typeof spec === "string" ? spec : stringify(spec) });
const ofLint = ({ diagnostics }) => diagnostics.filter(({ code }) => code !== "missing-handler");
const findings = async (spec) => ofLint(await lint(folderOf(spec)));
const codes = async (spec) => (await findings(spec)).map(({ code }) => code);

const one = (more, name = "t") => ({ tools: { [name]: tool(more) } });
const long = (middle) => `${"a".repeat(28)}${middle}${"z".repeat(32)}`;

/** For each rule: a spec that breaks it alone, words of its message, and the nearest spec that passes. */
const CASES = {
  "missing-hint": [one({ hints: ["idempotent"] }), "destructive", one({ hints: ["additive"] })],
  "missing-description": [one({ input: { a: "string" } }), '"a"', one(field({ type: "string" }))],
  "name-characters": [one({}, "notes.add"), /Claude Desktop.*"notes_add"/, one({}, "notes-add")],
  "name-length": [one({}, "t".repeat(48)), /Claude Code.* by 1\./, one({}, "t".repeat(47))],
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
  "description-length": [one({ description: "d".repeat(1025) }), "Azure", one({ description: "d".repeat(1024) })],
  "instructions-length": [
    { server: { instructions: "i".repeat(1024) }, groups: { g: { instructions: "i".repeat(1023) } } },
    /2049 .*Claude Code/,
    { server: { instructions: "i".repeat(1024) }, groups: { g: { instructions: "i".repeat(1022) } } },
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
  "union-argument": [one(field({ type: "string | string[]" })), "Codex", one(field({ type: "string[]" }))],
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
    one(plain({ properties: { a: { description: "A.", type: "array", prefixItems: [{}] } } })),
    "VS Code",
    one(field({ type: "any[]" })),
  ],
  "type-array": [
    one(plain({ properties: { a: { description: "A.", type: ["string", "null"] } } })),
    /Cursor.*--compat portable/,
    one({ outputSchema: { properties: { a: { type: ["string", "null"] } } } }),
  ],
  "null-default": [one(field({ default: null })), "Claude Code", one(field({ default: 0 }))],
  "pattern-lookaround": [
    one(field({ type: "string", pattern: "^(?!a)" })),
    "OpenAI",
    one(field({ type: "string", pattern: String.raw`\(?=[(?!](?<name>a)` })),
  ],
  "const-value": [one(field({ const: "a" })), "--compat gemini", one(field({ fields: { const: "string" } }))],
  "number-enum": [one(field({ enum: [1, 2] })), "Gemini", one(field({ enum: ["1", "2"] }))],
  "string-format": [
    one(field({ type: "string", format: "uri" })),
    "Gemini and OpenAI",
    one(field({ type: "string", format: "date-time" })),
  ],
};

test.for(LINT_RULES)("%s finds its fault, spares its neighbour, and can be switched off", async (rule) => {
  const [faulty, words, sound] = CASES[rule];
  expect(await findings(faulty)).toMatchObject([
    { severity: "warning", code: rule, message: expect.stringMatching(words) },
  ]);
  expect(await findings(sound)).toEqual([]);
  expect(
    await findings({ ...faulty, server: { ...faulty.server, lint: { ...faulty.server?.lint, [rule]: "off" } } }),
  ).toEqual([]);
});

test("a tool's switch holds for it alone, also outside lint", async () => {
  const silent = {
    description: "d",
    lint: { "missing-hint": "off", "root-combinator": "off" },
    ...plain({ anyOf: [{}] }),
  };
  const dir = folderOf({ tools: { a: silent, "b.c": { description: "d" } } });
  expect(ofLint(await check(dir)).map(({ code, source }) => [code, source])).toEqual([["missing-hint", "  b.c:"]]);
});

test("a switch that would do nothing is an error", async () => {
  expect(
    await findings({ server: { lint: { "name-lenght": "off" } }, ...one({ lint: { "tool-count": "off" } }) }),
  ).toMatchObject([
    { severity: "error", code: "unknown-rule", message: expect.stringContaining('Did you mean "name-length"?') },
    { severity: "error", code: "bad-value", message: expect.stringContaining("server.lint") },
  ]);
});

test("hosts never see a hidden tool, and drop one whose name is far too long", async () => {
  expect(await codes(one({ hints: ["hidden", "additive"] }, "a.b"))).toEqual([]);
  expect(await findings(one({}, "t".repeat(112)))).toMatchObject([{ severity: "error", code: "name-length" }]);
});

test("groups that are off by default count apart, with what they require", async () => {
  const groups = { g: { enabled: false }, h: { enabled: false, requires: ["g"] } };
  const tools = { ...many(40, { group: "g" }), extra: tool({ group: "h" }) };
  expect(await findings({ groups, tools })).toMatchObject([{ code: "tool-count", source: "  h:" }]);
});

test("a finding points at the field, however deep, and names the others", async () => {
  const input = {
    box: { description: "A.", fields: { "sizes?": { items: { const: 1 } } } },
    z: { description: "Z.", items: { items: { items: { const: 2 } } } },
  };
  expect(await findings(one({ input }))).toMatchObject([
    {
      source: expect.stringMatching(/^ {12}items:/),
      message: expect.stringContaining('"input.box.sizes[]", "input.z[][][]"'),
    },
  ]);
});

test("a group may cost its budget and no more", async () => {
  const spec = (budget) => ({ groups: { g: { budget, instructions: "Be brief." } }, tools: many(2, { group: "g" }) });
  const listed = {
    name: "t0",
    description: "Do it.",
    inputSchema: { type: "object", properties: {}, additionalProperties: false },
  };
  const tokens = 3 + 2 * Math.ceil(JSON.stringify(listed).length / 4);
  const within = await lint(folderOf(spec(tokens)));
  expect([ofLint(within), within.costs]).toEqual([
    [],
    [{ group: "g", enabled: true, tools: 2, tokens, budget: tokens }],
  ]);
  expect(await findings(spec(tokens - 1))).toMatchObject([{ severity: "error", code: "over-budget" }]);
});

test("--strict fails on a warning, and --format github escapes what it prints", () => {
  const spec = one({ handler: "h.ts", ...plain({ required: ["100%\n::error::x"] }) });
  const root = makeFolder({ "a,b/specs/a.yaml": stringify(spec), "a,b/specs/h.ts": "export default () => 1;" });
  const run = (...flags) =>
    toolwright(["check", ...flags], { cwd: path.join(root, "a,b"), env: { GITHUB_WORKSPACE: root } });
  expect(run()).toMatchObject({ status: 0, stdout: expect.stringMatching(/\(always on\) +1 tool +about \d+ tokens/) });
  const { status, stdout } = run("--strict", "--format", "github");
  expect(status).toBe(1);
  expect(stdout.split("\n").filter((line) => line.includes("::"))).toEqual([
    expect.stringMatching(
      /^::warning file=a%2Cb\/specs\/a.yaml,line=\d+,col=\d+,endColumn=\d+,title=unlisted-required::VS Code deletes "100%25\\n::error::x"/,
    ),
  ]);
});

test("the bundled specs have no finding", async () => {
  expect((await lint(ROOT)).diagnostics).toEqual([]);
});
