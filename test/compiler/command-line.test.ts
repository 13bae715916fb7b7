import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { makeFolder, read, snapshot, toolwright, typeErrors, writeFiles } from "../support/project.js";
import { connect } from "../support/wire.js";

test("init and generate give a working server, with nothing installed", { timeout: 180_000 }, async () => {
  const outer = makeFolder();
  const dir = path.join(outer, "My Tools");
  expect(toolwright(["init", "My Tools"], { cwd: outer }).status).toBe(0);
  expect(toolwright(["generate", "--check", "--dir", dir]).status).toBe(1);
  expect(toolwright(["generate"], { cwd: dir })).toMatchObject({ status: 0, stderr: "" });
  expect(toolwright(["generate", "--check", "--dir", dir]).status).toBe(0);
  const wire = await connect(path.join(dir, "dist/server.js"));
  expect(wire.greeting.serverInfo.name).toBe("my-tools");
  expect(await wire.data("greet", { name: "World" })).toEqual({ greeting: "Hello, World!" });
  expect(typeErrors(dir)).toBe("");
});

test("init adds what is missing and overwrites nothing", () => {
  const dir = makeFolder({ "tsconfig.json": "{}", "specs/mine.yaml": "" });
  toolwright(["init"], { cwd: dir });
  expect(Object.keys(snapshot(dir))).toEqual([
    ".github/workflows/toolwright.yml",
    ".gitignore",
    "AGENTS.md",
    "package.json",
    "specs/mine.yaml",
    "tsconfig.json",
  ]);
  expect(read(dir, "tsconfig.json")).toBe("{}");
});

test("diagnostics go to stderr with a caret, or to stdout as JSON", () => {
  const dir = makeFolder({ "specs/notes.yaml": "tools:\n  a:\n    descripton: d\n" });
  const message = '"descripton" is not a key of a tool. Did you mean "description"?';
  const { status, stdout, stderr } = toolwright(["check", "--dir", dir]);
  expect([status, stdout]).toEqual([1, ""]);
  expect(stderr).toContain(
    `specs/notes.yaml:3:5: error unknown-key: ${message}\n 3 |     descripton: d\n   |     ^^^^^^^^^^\n`,
  );
  expect(JSON.parse(toolwright(["check", "--format", "json", "--dir", dir]).stdout).diagnostics).toEqual([
    { file: "specs/notes.yaml", line: 3, column: 5, length: 10, severity: "error", code: "unknown-key", message },
  ]);
});

test("a failure to write is one line, and leaves nothing behind", () => {
  const dir = makeFolder({ "specs/a.yaml": "tools:\n  a: { description: d, hints: [read-only] }" });
  writeFiles(dir, { dist: "a file where the folder should be" });
  const { status, stderr } = toolwright(["generate", "--dir", dir]);
  expect(status).toBe(1);
  expect(stderr).not.toMatch(/\n\s+at /);
  expect(fs.readdirSync(dir)).toEqual(["dist", "specs"]);
});

test.for([
  [[], 2, "Usage"],
  [["genrate"], 2, 'Did you mean "generate"?'],
  [["check", "--check"], 2, "has no flag"],
  [["check", "--format", "xml"], 2, "text, json or github"],
  [["generate", "somewhere"], 2, "--dir"],
  [["generate"], 1, "has no specs folder"],
])("toolwright %j ends with %i", ([args, status, message]) => {
  expect(toolwright(args, { cwd: makeFolder() })).toMatchObject({ status, stderr: expect.stringContaining(message) });
});
