import fs from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { build, makeFolder, read, run, snapshot, toolwright, typeErrors } from "../support/project.js";

const NOTES = `# Our notes.
server:
  middleware: [../around.ts]
schemas:
  Note:   # One note.
    fields:
      title: string
      links?: (Note | null)[]
  Noted: { type: Note, fields: { Note: { $ref: "#/schemas/Note", description: A Note. } } }
tools:
  add-note:
    description: >
      Adds a note
      with a title.

    hints: [additive]
    cli: note add {title}
    input:
      title: string   # Shown first.
      rank:
        type: integer
        default: 1
    output: Note
    examples:
      - input: &sample { title: Milk }
        output: { title: Milk }
      - input: *sample
  'count':
    description: Counts.
    hints: [read-only]
    input: { title: string }
    handler: ../handlers/add-note.ts#count
    examples:
      - before: [{ tool: add-note, input: { title: Tea } }]
        input: { title: Tea }
`;
const FILES = {
  "specs/notes.yaml": NOTES,
  "handlers/add-note.ts": `import type { AddNoteHandler, AddNoteInput, CountHandler, Note } from "../generated/types.js";

const noteOf = (input: AddNoteInput): Note => ({ title: input.title });
const addNote: AddNoteHandler = ({ title, rank }) => (rank > 0 ? { title } : noteOf({ title, rank }));
export const count: CountHandler = ({ title }) => title.length;
export default addNote;
`,
  "around.ts": `import type { Middleware } from "./generated/types.js";

const around: Middleware = (call, next) => (call.name === "add-note" && call.input.title === "" ? "Empty." : next());
export default around;
`,
  "scripts/use.ts": `import type { Tools } from "../generated/client.js";
import addNote from "../handlers/add-note.js";

export const use = (tools: Tools, title: string) => [addNote, tools.addNote({ title }), tools.count({ title })];
`,
};

const rename = (dir, ...words) => toolwright(["rename", ...words, "--dir", dir]);
const replaced = (text, pairs) => pairs.reduce((all, [from, to]) => all.replace(from, to), text);

describe("a project that is renamed in three steps", () => {
  let dir, released;
  beforeAll(async () => {
    ({ dir } = await build(FILES));
    released = path.join(makeFolder({ "catalog.json": read(dir, "generated/catalog.json") }), "catalog.json");
  });

  test("--dry-run shows the lines, and writes nothing", () => {
    const before = snapshot(dir);
    const { status, stdout } = rename(dir, "tool", "add-note", "new-note", "--dry-run");
    expect(status).toBe(0);
    expect(stdout).toContain("handlers/add-note.ts -> handlers/new-note.ts\n");
    expect(stdout).toContain("specs/notes.yaml:11\n-   add-note:\n+   new-note:\n");
    expect(snapshot(dir)).toEqual(before);
  });

  test("each step succeeds, with nothing to check by hand", () => {
    for (const words of ["field add-note title heading", "tool add-note new-note", "schema Note Memo"])
      expect(rename(dir, ...words.split(" "))).toMatchObject({
        status: 0,
        stderr: "",
        stdout: expect.not.stringContaining("by hand"),
      });
  }, 120_000);

  test("the spec keeps its comments and layout", () => {
    expect(read(dir, "specs/notes.yaml")).toBe(
      replaced(NOTES, [
        ["Note:   #", "Memo:   #"],
        ["(Note |", "(Memo |"],
        ["type: Note", "type: Memo"],
        ["schemas/Note", "schemas/Memo"],
        ["output: Note", "output: Memo"],
        ["add-note:", "new-note:"],
        ["a title.\n", "a title.\n    aliases: [add-note]\n"],
        ["{title}", "{heading}"],
        ["title: string   #", "heading: { type: string, aliases: [title] }   #"],
        ["&sample { title", "&sample { heading"],
        ["add-note.ts", "new-note.ts"],
        ["tool: add-note, input: { title", "tool: new-note, input: { heading"],
      ]),
    );
  });

  test("the code follows, and other fields of that name stay", () => {
    expect(fs.readdirSync(path.join(dir, "handlers"))).toEqual(["new-note.ts"]);
    expect(read(dir, "handlers/new-note.ts")).toBe(
      replaced(FILES["handlers/add-note.ts"], [
        [/AddNote/g, "NewNote"],
        [/\bNote\b/g, "Memo"],
        ["input.title", "input.heading"],
        [/\{ title, rank/g, "{ heading: title, rank"],
      ]),
    );
    expect(read(dir, "around.ts")).toContain('call.name === "new-note" && call.input.heading === ""');
    expect(read(dir, "scripts/use.ts")).toContain("tools.newNote({ heading: title }), tools.count({ title })");
    expect(toolwright(["generate", "--check", "--dir", dir]).status).toBe(0);
    expect(typeErrors(dir)).toBe("");
  });

  test("old callers still work, and diff says so", () => {
    const { stdout } = run(path.join(dir, "dist/server.js"), ["add-note", "--title", "Milk", "--json"]);
    expect(JSON.parse(stdout)).toEqual({ title: "Milk" });
    const diff = toolwright(["diff", "--against", released, "--dir", dir]);
    expect(diff).toMatchObject({ status: 0, stdout: expect.stringContaining("input.title is now heading") });
  });
});

test("placeholders follow, in a file of UTF-16 with CRLF", async () => {
  const spec = `upstreams:
  far: { url: "https://example.com/mcp" }
tools:
  run:
    description: Runs {wait}.
    hints: [read-only]
    input:
      wait?:
        type: integer
        aliases:
          - pause
    timeout: { field: wait }
    command: [echo, "{{wait}}", { literal: "{wait}" }, { if: wait, then: "--wait={wait}" }]
  get:
    description: Gets.
    hints: [read-only]
    input:
      ids: string[]
    http:
      url: https://example.com/{+ids}
      path: { ids: { style: label } }
      query: { ids: "{ids}" }
  pass:
    description: Passes.
    hints: [read-only]
    input: { text: string }
    upstream: far/echo
`;
  const saved = (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le");
  const { dir } = await build({ "specs/a.yaml": saved(spec) });
  const released = path.join(makeFolder({ "catalog.json": read(dir, "generated/catalog.json") }), "catalog.json");
  for (const words of ["run wait delay", "get ids keys"])
    expect(rename(dir, "field", ...words.split(" ")).stderr).toBe("");
  expect(toolwright(["diff", "--against", released, "--dir", dir]).stdout).toMatch(/^Compatible \(2\):\n.*\n.*\n$/);
  expect(rename(dir, "field", "pass", "text", "words").stderr).toBe("");
  const expected = replaced(spec, [
    ["wait?", "delay?"],
    ["- pause\n", "- pause\n          - wait\n"],
    ["field: wait", "field: delay"],
    ['if: wait, then: "--wait={wait}"', 'if: delay, then: "--wait={delay}"'],
    ["ids: string[]", 'keys: { type: "string[]", aliases: [ids] }'],
    ["{+ids}", "{+keys}"],
    ["{ ids: { style", "{ keys: { style"],
    ['"{ids}"', '"{keys}"'],
    ["Passes.\n", 'Passes.\n    with: { text: "{words}" }\n'],
    ["{ text: string }", "{ words: { type: string, aliases: [text] } }"],
  ]);
  expect(fs.readFileSync(path.join(dir, "specs/a.yaml"), "utf16le")).toBe(saved(expected).toString("utf16le"));
}, 120_000);

test("a handler with no types follows, and what cannot be followed is listed", () => {
  const dir = makeFolder({
    "specs/a.yaml":
      "schemas:\n  Own: { fields: { a: { type: string, aliases: [b-c] } } }\ntools:\n  t: { description: Does., hints: [read-only], input: Own, handler: ../t.js }\n",
    "t.js":
      "\ufeffexport default (input) => {\r\n  const { a } = input;\r\n  return [a, input?.a, { a: 1 }.a,\r\n    { ...input }];\r\n};\r\n",
  });
  expect(rename(dir, "field", "t", "a", "b-c").stdout).toContain(
    'Check by hand:\n  t.js:4 passes the input on whole, and that now has "b-c".\nThe',
  );
  expect(read(dir, "specs/a.yaml")).toContain("{ b-c: { type: string, aliases: [a] } }");
  expect(read(dir, "t.js")).toBe(
    '\ufeffexport default (input) => {\r\n  const { "b-c": a } = input;\r\n  return [a, input?.["b-c"], { a: 1 }.a,\r\n    { ...input }];\r\n};\r\n',
  );
});

describe("what is refused changes nothing", () => {
  let dir, before;
  beforeAll(() => {
    const tool = (name, rest) => `  ${name}: { description: Does., hints: [read-only], ${rest} }\n`;
    dir = makeFolder({
      "specs/a.yaml": `include: [../shared]
x-fields: &fields { a: string }
schemas:
  Shared: { fields: { a: string } }
  Taken: { from: ../taken.json }
tools:
${[
  tool("one", "input: { a: string, b: { type: string, aliases: [c] } }, output: { d: string }, aliases: [uno]"),
  tool("both", "input: Shared, output: Shared"),
  tool("taken", "input: Taken"),
  tool("plain", "inputSchema: { properties: { a: {} } }"),
  tool("anchored", "input: *fields"),
  tool("merged", "input: { <<: *fields, b: string }"),
].join("")}`,
      "taken.json": '{ "properties": { "a": {} } }',
      "shared/specs/a.yaml": `schemas:\n  Theirs: string\ntools:\n${tool("theirs", "command: [echo]")}`,
      "handlers/one.ts":
        'import type { OneHandler } from "../generated/types.js";\ntype ClashHandler = OneHandler;\nexport default (() => ({ d: "" })) satisfies ClashHandler;',
      "handlers/stray.ts": "",
      "docs/tools.md": "Mine.",
    });
    before = snapshot(dir);
  });

  test.each([
    ["tool one both", 'The name "both" is taken.'],
    ["tool both uno", "as an alias of one"],
    ["tool one stray", "handlers/stray.ts is in the way"],
    ["tool one clash", "handlers/one.ts:2 already has that name"],
    ["tool one mcp", "That would leave an error"],
    ["tool ome two", 'Did you mean "one"?'],
    ["tool theirs ours", "comes from the include ../shared"],
    ["field one a c", "as an alias of b"],
    ["field one d e", "a field of the output"],
    ["field both a b", "the schema Shared, which is also used by the output of both"],
    ["field taken a b", "comes from ../taken.json"],
    ["field plain a b", '"inputSchema"'],
    ["field anchored a b", "the anchor &fields"],
    ["field merged a c", "the anchor &fields"],
    ["schema Shared Taken", "is taken"],
    ["schema Theirs Ours", "comes from the include"],
    // The edits have been written by then.
    ["tool one two", "error foreign-file"],
  ])("%s", (words, message) => {
    const { status, stderr } = rename(dir, ...words.split(" "));
    expect(stderr).toContain(message);
    expect(stderr).toContain("Nothing was changed.");
    expect(status).toBe(1);
    expect(snapshot(dir)).toEqual(before);
  });

  test("wrong usage", () => {
    expect(rename(dir, "field", "a", "b")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("rename field TOOL OLD NEW"),
    });
  });
});
