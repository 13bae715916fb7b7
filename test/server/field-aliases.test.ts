import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { build, makeFolder, read, run, toolwright, writeFiles } from "../support/project.js";

const spec = (fields, more = "") =>
  `tools:\n  add:\n    description: Adds.\n    hints: [additive]\n    handler: ../echo.js\n    input: { ${fields} }\n${more}`;
const ECHO = { "echo.js": "export default (input) => input;" };
const FIELDS = 'heading: { type: string, aliases: [title, oldName] }, "pinned?": { type: boolean, aliases: [pin] }';

let dir, server;
beforeAll(async () => ({ dir, server } = await build({ ...ECHO, "specs/a.yaml": spec(FIELDS) })));

function overStdio(method, params) {
  const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };
  const messages = [
    { id: 1, method: "initialize", params: hello },
    { id: 2, method, params },
  ];
  const { stdout } = run(server, [], {
    input: messages.map((each) => `${JSON.stringify({ jsonrpc: "2.0", ...each })}\n`).join(""),
  });
  return stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .find(({ id }) => id === 2).result;
}
const call = (input) => overStdio("tools/call", { name: "add", arguments: input });

test("an old name is accepted, repaired like the new one, and not listed", () => {
  expect(JSON.parse(call({ title: "A", pin: "true" }).content[0].text)).toEqual({ heading: "A", pinned: true });
  expect(JSON.stringify(overStdio("tools/list"))).not.toMatch(/title|alias/);
});

test.each([
  { heading: "A", title: "B" },
  { title: "A", oldName: "A" },
])("two names at once are refused: %j", (input) => {
  expect(call(input)).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('send only "heading"') }],
  });
});

test("the command line takes an old flag, and does not show it", () => {
  expect(JSON.parse(run(server, ["add", "--old-name", "A", "--no-pin", "--json"]).stdout)).toEqual({
    heading: "A",
    pinned: false,
  });
  expect(run(server, ["add", "--title", "A", "--heading", "B"]).status).toBe(2);
  expect(run(server, ["add", "--help"]).stdout).not.toContain("title");
});

test.each([
  ["a: { type: string, aliases: [b] }, b: string", "", "since it is an argument of add"],
  ["a: { type: string, aliases: [c] }, b: { type: string, aliases: [c] }", "", 'an alias of "a"'],
  ["a: { type: string, aliases: [outputFile] }", "    outputFile: true\n", "since it is an argument"],
  ["a: { type: string, aliases: [b], x-mcp-header: A }", "", "x-mcp-header"],
  ["a: { fields: { b: { type: string, aliases: [c] } } }", "", '"aliases" has no effect here'],
  ["a: string", "    output: { b: { type: string, aliases: [c] } }\n", '"aliases" has no effect here'],
  ["a: Inner", "schemas:\n  Inner: { fields: { b: { type: string, aliases: [c] } } }\n", "which have no effect there"],
])("%s is reported", (fields, more, words) => {
  const folder = makeFolder({ "specs/a.yaml": spec(fields, more) });
  expect(toolwright(["check", "--dir", folder]).stderr).toContain(words);
});

test.each([
  [
    'headline: { type: string, aliases: [heading, title, oldName] }, "pinned?": { type: boolean, aliases: [pin] }',
    0,
    "input.heading is now headline",
  ],
  [
    'title: { type: string, aliases: [heading, oldName] }, "pinned?": { type: boolean, aliases: [pin] }',
    0,
    "input.heading is now title",
  ],
  [FIELDS.replace(", oldName", ""), 1, "the alias oldName no longer stands for input.heading"],
  [
    FIELDS.replace("heading: { type: string, aliases: [", "number: { type: integer, aliases: [heading, "),
    1,
    "input.number no longer accepts",
  ],
  [FIELDS.replace(/, "pinned.*/, "").replace("[", "[pinned, pin, "), 1, "input.pinned is gone"],
])("diff of %s", (fields, status, words) => {
  const folder = makeFolder({ ...ECHO, "specs/a.yaml": spec(fields) });
  writeFiles(folder, { "old.json": read(dir, "generated/catalog.json") });
  const outcome = toolwright(["diff", "--against", path.join(folder, "old.json"), "--dir", folder]);
  expect(outcome).toMatchObject({ status, stdout: expect.stringContaining(words) });
});
