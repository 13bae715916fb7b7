import fs from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { check } from "../../generator/compile.js";
import { judge } from "../../generator/commands/test/judge.js";
import { makeFolder, snapshot, toolwright } from "../support/project.js";

const PROJECT = {
  "specs/a.yaml": `
groups:
  spare: { enabled: false }
  keyed: {}
config:
  key: { type: string, group: keyed }
tools:
  move:
    description: d
    hints: [additive]
    handler: h.ts#move
    input:
      from: { type: string, path: write }
      to: { type: string, path: write }
    examples:
      - files: { in/a.txt: one }
        input: { from: in/a.txt, to: b.txt }
        text: Moved
      - description: It never replaces a file.
        files: { a.txt: one, b.txt: two }
        input: { from: a.txt, to: b.txt }
        error: exists
  count:
    description: d
    group: spare
    hints: [additive, hidden]
    handler: h.ts#count
    input:
      step: { type: integer, default: 1 }
    output: integer[]
    examples:
      - output: [1, 0]
      - output: [1, 0]
  crash:
    description: d
    hints: [read-only]
    handler: h.ts#crash
    examples: [{ error: crash }]
  fetch:
    description: d
    group: keyed
    hints: [read-only, open-world]
    handler: h.ts#key
    examples: [{ text: sesame }]
`,
  "specs/h.ts": `
import fs from "node:fs";
let calls = 0;
export const move = ({ from, to }) => (fs.renameSync(from, to), "Moved.");
export const count = ({ step }) => {
  const seen = fs.readdirSync(".").length;
  fs.writeFileSync("left-behind", "");
  return [(calls += step), seen];
};
export const crash = () => { throw new Error("the real cause"); };
export const key = (_, ctx) => ctx.config.key;
`,
};

describe("toolwright test", () => {
  let dir;
  let scratch;
  let all;
  const run = (...args) => toolwright(["test", ...args], { cwd: dir, env: { TMPDIR: scratch, TEMP: scratch } });
  beforeAll(() => {
    [dir, scratch] = [makeFolder(PROJECT), makeFolder()];
    all = run();
  });

  test("shows a handler that overwrites where its example fails, and exits 1", () => {
    expect(all.stdout).toContain(`ok    move #1
FAIL  move #2: It never replaces a file.
      specs/a.yaml:19:9
      result
        - expected an error with "exists"
        + actual   success: Moved.
3 passed, 2 failed, 1 skipped.`);
    expect(all.status).toBe(1);
  });

  test("runs a hidden tool of a group that is off, with neither memory nor files shared", () => {
    expect(all.stdout).toContain("ok    count #1\nok    count #2\n");
  });

  test("shows the cause of a crash, which no example can pass by its words", () => {
    expect(all.stdout).toMatch(/FAIL {2}crash #1.*the server's log\n +Error: the real cause\n/s);
  });

  test("leaves nothing in the project or the temporary folder", () => {
    expect([snapshot(dir), fs.readdirSync(dir), fs.readdirSync(scratch)]).toEqual([PROJECT, ["specs"], []]);
  });

  test("runs an open-world tool only when asked, with the server's flags", () => {
    expect(all.stdout).toContain("skip  fetch #1");
    expect(run("keyed", "--open-world", "--", "--set", "key=sesame")).toMatchObject({
      status: 0,
      stdout: "ok    fetch #1\n1 passed, 0 failed, 0 skipped.\n",
    });
    expect(run("fetch", "--open-world")).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/did not start.*"key" is required/s),
    });
  });
});

const data = (structuredContent) => ({ content: [], structuredContent });
const said = (text) => ({ content: [{ type: "text", text }] });
const failed = (message, code) => ({
  ...said(`${message}\n${JSON.stringify({ code })}`),
  isError: true,
  _meta: { "toolwright/error": { code } },
});

test.for([
  [{ output: { a: { b: 1 } } }, data({ a: { b: 1, c: 2 }, d: 3 }), []],
  [{ output: { a: [{ b: 1 }], c: null } }, data({ a: [{ b: "1" }] }), ["output.a[0].b", "output.c"]],
  [{ output: { a: [] } }, data({ a: [1] }), ["output.a"]],
  [{ output: { a: 1 } }, said('{"a":1}'), []],
  [{ output: "5" }, said("5"), []],
  [{ output: null }, said("OK"), ["output"]],
  [{ text: "two" }, said("one"), ["text"]],
  [{}, failed("No.", "taken"), ["result"]],
  [{ error: "taken" }, failed("No.", "taken"), []],
  [{ error: "No" }, failed("No.", "taken"), []],
  [{ error: "code" }, failed("No.", "taken"), ["result"]],
  [{ error: "taken", text: "Yes" }, failed("No.", "taken"), ["text"]],
  [{ error: "failed" }, failed("t failed.", "failed"), []],
])("the example %j against %j differs at %j", ([example, result, places]) => {
  expect(judge({}, example, result).filter((line) => !line.startsWith(" "))).toEqual(places);
});

test("a file that could leave the workspace, or is not one file everywhere, is a compile error", async () => {
  const bad = [
    "../a",
    "a/../../b",
    "/etc/a",
    "C:/a",
    "..\\a",
    "x\\y",
    "d//e",
    "d/",
    "",
    "nul.txt",
    "f?",
    "OK/A",
    "ok/a/b",
    "ok",
  ];
  const files = Object.fromEntries(["ok/a", "ok/..b", ".env", ...bad].map((file) => [file, ""]));
  const spec = { tools: { t: { description: "d", hints: ["read-only"], examples: [{ files }] } } };
  const { diagnostics } = await check(makeFolder({ "specs/a.yaml": stringify(spec) }));
  expect(diagnostics).toMatchObject(
    bad.map((file) => ({ code: "bad-example", message: expect.stringContaining(JSON.stringify(file)) })),
  );
});

test("an example may expect a missing scope, and a server that cannot start says why once", () => {
  const cwd = makeFolder({
    "specs/a.yaml": `
config: { key: { type: string, env: A_KEY } }
tools:
  a:
    description: A.
    scopes: [write]
    examples: [{ as: { id: u, scopes: [read] }, error: denied }, { as: { id: u, scopes: [write] }, text: done }]`,
    "handlers/a.ts": 'export default () => "done";',
    ".env": "A_KEY=1",
  });
  expect(toolwright(["test", "--dotenv", ".env"], { cwd }).stdout).toContain("2 passed, 0 failed");
  const { stdout } = toolwright(["test"], { cwd });
  expect([stdout.split('"key" is required').length - 1, stdout]).toEqual([
    1,
    expect.stringMatching(/2 failed.*--dotenv/),
  ]);
});
