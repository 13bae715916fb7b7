import { execFileSync } from "node:child_process";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { changesBetween, readEarlier } from "../../generator/commands/diff/index.js";
import { hasProgram } from "../support/programs.js";
import { makeFolder, ROOT, toolwright, writeFiles } from "../support/project.js";
import { catalog, catalogIn, spec, told, tool } from "./diff-support.js";

const setting = (text, name = "s") => ({
  groups: { off: { enabled: false } },
  config: { [name]: { type: "string", ...spec(text) } },
});
const grouped = (text) => ({ groups: { a: { requires: ["b"] }, b: {} }, ...tool(text) });
const prompt = (input) => ({ prompts: { p: { description: "d", template: "Go.", input: spec(input) } } });
const resource = (name, text) => ({ resources: { [name]: { uri: "a://{id}", handler: "r.ts", ...spec(text) } } });
const tree = (text) => ({
  schemas: { Box: { fields: spec(`"in?": "Box[]", ${text}`) } },
  ...tool("input: { a: Box }"),
});
const tagged = (...branches) =>
  tool(
    `input: { a: { oneOf: [${branches.map((fields, i) => `{ fields: { by: { const: k${i} }, ${fields} } }`).join()}] } }`,
  );
const READ = "{ type: string, path: read }";

/** A title, the two specs, and the start of each change. Two strings are the keys of one tool. */
test.for([
  ["a tool is replaced", tool(""), tool("", "u"), ["breaking tool t: it is gone", "compatible tool u: it is new"]],
  ["a rename has an alias", tool(""), tool("aliases: [t]", "u"), ["compatible tool t: it is now u"]],
  [
    "a renamed tool narrows",
    tool(""),
    tool("aliases: [t], input: { a: string }", "u"),
    ["compatible tool t: it is now u", "breaking tool t: input.a is now required"],
  ],
  ["an alias goes", "aliases: [old]", "", ["breaking tool t: the alias old"]],
  ["a field goes", "input: { a?: string }", "", ["breaking tool t: input.a is gone"]],
  ["an optional field comes", "", "input: { a?: string }", ["compatible tool t: input.a is new"]],
  [
    "an input narrows",
    "input: { a: number }",
    "input: { a: { type: integer, maximum: 9 } }",
    ["breaking tool t: input.a is now held to maximum 9", "breaking tool t: input.a no longer accepts a fraction"],
  ],
  [
    "an input widens",
    "input: { a: { enum: [x] } }",
    "input: { a?: string | null }",
    ["compatible tool t: input has changed"],
  ],
  [
    "an enum loses values",
    "input: { a: { enum: [x, y, z] } }",
    "input: { a: { enum: [y] } }",
    ['breaking tool t: input.a no longer accepts "x" or "z"'],
  ],
  [
    "a pattern changes",
    "input: { a: { type: string, pattern: a } }",
    "input: { a: { type: string, pattern: a|b } }",
    ["breaking tool t: input.a is now held to pattern"],
  ],
  [
    "a condition changes",
    "input: { a: { if: { minimum: 1 }, then: false } }",
    "input: { a: { if: { minimum: 2 }, then: false } }",
    ["breaking tool t: input.a cannot be shown"],
  ],
  [
    "a default changes",
    "input: { a: { default: 1 } }",
    "input: { a: { default: 2 } }",
    ["breaking tool t: input.a has the default 2"],
  ],
  ["a recursive type widens", tree("n: integer"), tree("n: number"), ["compatible tool t: input has changed"]],
  [
    "a recursive type narrows",
    tree("n: number"),
    tree("n: integer"),
    ["breaking tool t: input.a.in[].n no longer", "breaking tool t: input.a.n no longer accepts a fraction"],
  ],
  [
    "a tagged union grows",
    tagged("x: string", "y: string"),
    tagged("x: string, z?: string", "y: string", "w: string"),
    ["compatible tool t: input.a.z is new"],
  ],
  [
    "a tagged union shrinks",
    tagged("", "", ""),
    tagged("", ""),
    ['breaking tool t: input.a no longer accepts an object with by: "k2"'],
  ],
  [
    "an output gains a field",
    "output: { a: string }",
    "output: { a: string, b: string }",
    ["compatible tool t: output.b is new"],
  ],
  [
    "an output loses one",
    "output: { a: string, b?: string }",
    "output: { a: string }",
    ["breaking tool t: output.b is gone"],
  ],
  [
    "an output may be absent",
    "output: { a: string }",
    "output: { a?: string }",
    ["breaking tool t: output.a may now be absent"],
  ],
  [
    "an output holds more",
    "output: { a: { enum: [x] } }",
    "output: { a: { enum: [x, y] } }",
    ['breaking tool t: output.a may now be "y"'],
  ],
  ["an output holds less", "output: number | null", "output: integer", ["compatible tool t: output has changed"]],
  [
    "outputFile comes",
    "output: { a: string }",
    "output: { a: string }, outputFile: true",
    ["compatible tool t: input.outputFile", "compatible tool t: output.outputFile"],
  ],
  [
    "a guard goes",
    `input: { a: ${READ}, b: ${READ} }`,
    `input: { a: ${READ}, b: string }`,
    ['unsafe tool t: input.b lost "path: read"'],
  ],
  [
    "a list's guard goes",
    'input: { a: { type: "string[]", path: write } }',
    'input: { a: "string[]" }',
    ['unsafe tool t: input.a[] lost "path: write"'],
  ],
  [
    "one branch's guard goes",
    tagged(`p: ${READ}`, "p: string"),
    tagged("p: string", `p: ${READ}`),
    ["unsafe tool t: input.a.p lost", "breaking tool t: input.a.p is now"],
  ],
  [
    "read-only goes",
    "hints: [read-only]",
    "",
    ["unsafe tool t: it is no longer read-only", "compatible tool t: it is now additive"],
  ],
  [
    "destructive goes",
    "hints: [destructive]",
    "",
    ["unsafe tool t: it is no longer destructive", "compatible tool t: it is now additive"],
  ],
  ["it is hidden", "", "hints: [additive, hidden]", ["breaking tool t: it is now hidden"]],
  ["a timeout shrinks", "", "timeout: 5", ["breaking tool t: its timeout is 5 s"]],
  ["a route changes", "cli: a b", "cli: a c", ['breaking tool t: its route "a b" is now']],
  [
    "a route grows",
    "cli: a, input: { b: string }",
    'cli: "a {b}", input: { b: string }',
    ["compatible tool t: its route"],
  ],
  [
    "words change",
    "input: { title: string }",
    "description: e, deprecated: true, input: { title: { type: string, title: T } }",
    ["wording tool t: input", "wording tool t: it is deprecated", "wording tool t: its description"],
  ],
  ["a tool moves to a required group", grouped("group: a"), grouped("group: b"), ["compatible tool t: it has moved"]],
  ["a tool moves away", grouped("group: b"), grouped("group: a"), ["breaking tool t: it has moved"]],
  [
    "a group shrinks",
    grouped(""),
    { ...tool(""), groups: { a: { enabled: false } } },
    ["breaking group a: it is now off", "breaking group a: it no longer brings", "breaking group b: it is gone"],
  ],
  [
    "a setting's names change",
    setting("env: A, flag: aa"),
    setting("env: B"),
    ['breaking setting s: its variable "A" is now "B"', 'breaking setting s: its flag "aa" is gone'],
  ],
  [
    "a setting's default changes",
    setting("default: a"),
    setting("default: b"),
    ["breaking setting s: its value has the default"],
  ],
  ["a secret is no more", setting("env: A, secret: true"), setting("env: A"), ["unsafe setting s"]],
  ["a setting is required", setting("", "s?"), setting(""), ["breaking setting s: it is now required"]],
  ["a required setting comes", {}, setting(""), ["compatible group off", "breaking setting s: it is now required"]],
  [
    "it comes with a group that is off",
    {},
    setting("group: off"),
    ["compatible group off", "compatible setting s: it is new"],
  ],
  [
    "a prompt narrows",
    prompt("a: string"),
    prompt("a: integer, b: string"),
    ["breaking prompt p: input.b is now required", "breaking prompt p: input.a no longer"],
  ],
  [
    "a resource is renamed, and narrows",
    resource("r", ""),
    resource("s", "input: { id: integer }"),
    ["wording resource a://{id}", "breaking resource a://{id}: input.id"],
  ],
  [
    "a resource moves",
    resource("r", ""),
    resource("r", 'uri: "b://{id}"'),
    ["breaking resource a://{id}: it is gone", "compatible resource b://{id}"],
  ],
  [
    "the server stops repairing",
    {},
    { server: { arguments: "strict", version: "2.0.0" } },
    ["breaking server", "wording server"],
  ],
])("%s", ([, older, newer, starts]) => {
  const [before, after] = [older, newer].map((each) => catalog(typeof each === "string" ? tool(each) : each));
  expect(told(before, after).map((line, index) => (line.startsWith(starts[index]) ? starts[index] : line))).toEqual(
    starts,
  );
  expect(told(after, structuredClone(after))).toEqual([]);
});

test.for([
  [{}, { scopes: ["a"] }, ["breaking"]],
  [{ scopes: ["a", "b"] }, { scopes: ["a"] }, ["unsafe"]],
  [{}, { allowDash: ["a"] }, ["unsafe"]],
  [{ task: {} }, { task: { required: true } }, ["breaking"]],
  [{ task: { required: true } }, { task: {} }, ["compatible"]],
  [{ fromALaterRelease: 1 }, {}, ["breaking"]],
])("a tool's entry from %j to %j is %j", ([older, newer, verdicts]) => {
  const base = catalog(tool(""));
  const [before, after] = [older, newer].map((more) => ({ ...base, tools: [{ ...base.tools[0], ...more }] }));
  expect(changesBetween(before, after).map(({ verdict }) => verdict)).toEqual(verdicts);
});

describe.runIf(hasProgram("git", "Install git."))("against a commit", () => {
  test("it reads the project's own catalog, and fails on a break", () => {
    const committed = JSON.stringify(catalog(tool("input: { a: string }")));
    const root = makeFolder({ "inner/generated/catalog.json": committed, "list.json": '{ "tools": [] }' });
    const git = (...args) =>
      execFileSync(
        "git",
        ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false", ...args],
        { cwd: root },
      );
    git("init", "-q");
    git("add", "-A");
    git("commit", "-qm", "first");
    const diff = (text) => {
      writeFiles(root, { "inner/specs/a.yaml": stringify(tool(text)) });
      return toolwright(["diff", "--against", "HEAD", "--dir", "inner"], { cwd: root });
    };
    expect(diff("input: { a: string, b?: string }")).toMatchObject({
      status: 0,
      stdout: "Compatible (1):\n  tool t: input.b is new.\n",
    });
    expect(diff("")).toMatchObject({ status: 1, stdout: "Breaks callers (1):\n  tool t: input.a is gone.\n" });

    expect(() => readEarlier(root, "HEAD")).toThrow("was not committed at HEAD");
    for (const ref of ["v9", "--all"]) expect(() => readEarlier(root, ref)).toThrow("neither a file nor a commit");
    expect(() => readEarlier(root, path.join(root, "absent.json"))).toThrow("does not exist");
    expect(() => readEarlier(root, path.join(root, "list.json"))).toThrow("is not a catalog");
  });
});

test("the bundled specs keep the promises of their baseline", () => {
  const changes = told(readEarlier(ROOT, path.join(ROOT, "test/baseline.json")), catalogIn(ROOT));
  const advice = "If these are meant: npm run generate && cp generated/catalog.json test/baseline.json";
  expect(
    changes.filter((line) => /^(breaking|unsafe) /.test(line)),
    advice,
  ).toEqual([]);
});
