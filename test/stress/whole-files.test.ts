import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { BUNDLED_SERVER, makeFolder, read, ROOT, run, snapshot } from "../support/project.js";
import { connect } from "../support/wire.js";
import { dice, PATIENT, report, sized, tally } from "./scale.js";

const PADDING = "; A comment that makes the file longer than a block.\n".repeat(200);
const FORM = ["--file-path", "a.lisp", "--form-type", "defun", "--form-name", "f"];
const LISP = { "a.lisp": `(defun f () 1)\n${PADDING}` };
const OTHER = `{ "mcpServers": { "other": { "command": "${"x".repeat(9000)}" } } }`;

const WRITERS = [
  [
    "lisp-edit-form",
    LISP,
    ["--groups", "lisp", "lisp-edit-form", ...FORM, "--operation", "replace", "--content", "(defun f () 2)", "--yes"],
  ],
  ["mcp install", { ".claude.json": OTHER }, ["mcp", "install", "claude-code", "--scope", "user"]],
  [
    "lisp-patch-form",
    LISP,
    ["--groups", "lisp", "lisp-patch-form", ...FORM, "--old-text", "1", "--new-text", "2", "--yes"],
  ],
  ["fs-write-file", {}, ["--groups", "files", "fs-write-file", "--path", "new/a.txt", "--content", PADDING, "--yes"]],
  [
    "mcp install, in TOML",
    { ".codex/config.toml": PADDING.replaceAll(";", "#") },
    ["mcp", "install", "codex", "--scope", "user"],
  ],
];

const inFolder = (cwd, env) => ({
  cwd,
  env: { ...process.env, HOME: cwd, USERPROFILE: cwd, CODEX_HOME: "", CLAUDE_CONFIG_DIR: "", ...env },
});

/** A process that is killed cannot remove its draft. */
const withoutDrafts = (files) =>
  Object.fromEntries(Object.entries(files).filter(([name]) => !/(^|\/)\.toolwright-.*\.tmp$/.test(name)));

// All of them write through one function, so the quick run takes one of each kind.
describe.for(WRITERS.slice(0, sized(2, WRITERS.length)))("%s", ([name, files, args]) => {
  test.for(["kill", "full"])("changes nothing, at whichever step it meets the fault: %s", PATIENT, (FAULT) => {
    const preload = `--require ${JSON.stringify(path.join(ROOT, "test/stress/disk-fault.cjs"))}`;
    for (let step = 1; ; step++) {
      const cwd = makeFolder(files);
      const env = { NODE_OPTIONS: preload, FAULT, FAULT_STEP: String(step), FAULT_FOLDER: cwd };
      const { status, stderr } = run(BUNDLED_SERVER, args, inFolder(cwd, env));
      if (status === 0) {
        expect(step).toBeGreaterThan(4);
        expect(snapshot(cwd)).not.toEqual(files);
        return report(name, { fault: FAULT, steps: step - 1 });
      }
      expect(step, stderr).toBeLessThan(20);
      if (FAULT === "full")
        expect(stderr).toMatch(/\.(lisp|json|toml|txt)" cannot be written, because the disk is full/);
      expect(FAULT === "full" ? snapshot(cwd) : withoutDrafts(snapshot(cwd))).toEqual(files);
    }
  });

  test.skipIf(process.platform === "win32")("changes nothing past the system's limit on a file's size", () => {
    const cwd = makeFolder(files);
    const command = ["-c", 'ulimit -f 4 && exec "$@"', "sh", process.execPath, BUNDLED_SERVER, ...args];
    const { status, stderr } = spawnSync("/bin/sh", command, { ...inFolder(cwd), encoding: "utf8" });
    expect([status, stderr]).toEqual([1, expect.stringContaining("larger than the system allows")]);
    expect(snapshot(cwd)).toEqual(files);
  });
});

test("a server that is killed among many edits leaves each file as some edit made it", PATIENT, async () => {
  const { below } = dice();
  const names = ["a.lisp", "b.lisp", "c.lisp"];
  const rest = PADDING.repeat(20);
  const root = makeFolder(Object.fromEntries(names.map((name) => [name, `(defun f () 0)\n\n${rest}`])));
  const counts = {};
  for (let round = 0; round < sized(2, 100); round++) {
    const wire = await connect(BUNDLED_SERVER, { args: ["--groups", "lisp", "--workspace", root] });
    const edits = Array.from({ length: 300 }, (_, index) => {
      const content = `(defun f () ${round * 1000 + index})`;
      const args = { file_path: names[index % 3], form_type: "defun", form_name: "f", operation: "replace", content };
      return wire.data("lisp-edit-form", args);
    });
    await Promise.race(edits);
    await sleep(below(50));
    wire.server.child.kill("SIGKILL");
    await wire.server.exited;
    for (const name of names) expect(read(root, name).replace(/\d+/, "N")).toBe(`(defun f () N)\n\n${rest}`);
    tally(counts, "kills");
  }
  report("kills among edits", { ...counts, drafts: fs.readdirSync(root).length - names.length });
});
