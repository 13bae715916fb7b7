import path from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { check, lint } from "../../generator/compile.js";
import { LINT_RULES } from "../../generator/spec/diagnostics.js";
import { makeFolder, ROOT, toolwright } from "../support/project.js";
import { CASES, many, one, plain, tool } from "./lint-cases.js";

const folderOf = (spec) => makeFolder({ "specs/a.yaml": typeof spec === "string" ? spec : stringify(spec) });
const ofLint = ({ diagnostics }) => diagnostics.filter(({ code }) => code !== "missing-handler");
const findings = async (spec) => ofLint(await lint(folderOf(spec)));
const codes = async (spec) => (await findings(spec)).map(({ code }) => code);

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

test.for([
  [{ tools: { "u-twin": tool(), u_twin: tool() } }, "name-collision", /"u-twin".*OpenAI Agents SDK/],
  [
    one(
      plain({
        $schema: "http://json-schema.org/draft-07/schema#",
        properties: { a: { description: "A.", type: "array", items: [{}] } },
      }),
    ),
    "tuple",
    "Codex drops",
  ],
  [
    one({ outputSchema: { type: "object", properties: { a: { prefixItems: [{}], items: false } } } }),
    "tuple",
    "opencode",
  ],
])("%j is found too", async ([spec, code, words]) => {
  expect(await findings(spec)).toContainEqual(expect.objectContaining({ code, message: expect.stringMatching(words) }));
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
