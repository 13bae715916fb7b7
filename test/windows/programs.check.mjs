import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { after, describe, test } from "node:test";
import { killDescendants } from "../../build/runtime/pool/windows-trees.js";
import { BUNDLED_SERVER, connect, makeFolder, toolwright, until, WINE } from "./support.mjs";

const project = makeFolder();
fs.cpSync(path.join(import.meta.dirname, "project"), project, { recursive: true });
toolwright(project, "generate");

const batch = (line) => `@echo off\r\n${line}\r\n`;
const installed = makeFolder({ "run-node.cmd": batch(`"${process.execPath}" %*`), "bare-node.cmd": batch("node %*") });
const workspace = makeFolder({
  "echo.js": "console.log(JSON.stringify(process.argv.slice(2)))",
  "note.txt": "a note",
  "tools/local.bat": batch("echo local %1"),
  // None of these may run.
  "node.cmd": batch("echo workspace"),
  "only-here.cmd": batch("echo workspace"),
  "run-node.cmd": batch("echo workspace"),
});
const env = { PATH: `"${installed}";${process.env.PATH};.`, OTHER_SERVER: BUNDLED_SERVER, OTHER_FOLDER: workspace };
const start = () => connect([path.join(project, "dist/server.js"), "--workspace", workspace], { env, cwd: workspace });
const server = await start();
after(() => server.close());

const run = async (program, ...args) => (await server.text("run", { program, args })).trim();
const assertUnchanged = async (program, args) =>
  assert.deepEqual(JSON.parse(await run(program, "echo.js", ...args)), args);

describe("arguments arrive unchanged", () => {
  const quoted = ["", "a b", '"', 'say "hi"', 'x\\"y', "x\\", "x y\\\\", "\t", "é日本😀", "*", "/?", "!OS!", "a,b;c=d"];
  const special = [...quoted, "^", "a^^b", "a&b", "a|b", "<in >out", "(a)", '"&echo more', ""];
  const percents = ["%", "50%", "%PATH%", "%%", "a%20b%20c", '"%OS%"', "%1", "%~dp0"];

  test("at a program", () => assertUnchanged("node", [...special, ...percents, "two\r\nlines"]));
  test("through a batch file", () => assertUnchanged("run-node", special));
  test("through a batch file, with %", { skip: WINE < 10 && "this Wine's cmd.exe expands twice" }, () =>
    assertUnchanged("run-node", percents),
  );

  test("or the call is refused with the cause", async () => {
    const refusal = (word) => server.failure("run", { program: "run-node", args: ["echo.js", word] });
    assert.match(await refusal("a\nb"), /run-node\.cmd was not started.*line break in argument 2/);
    assert.match(await refusal("x".repeat(8200)), /arguments this long/);
    assert.match(await refusal("%".repeat(1100)), /arguments this long/);
  });
});

describe("a command", () => {
  test("may be npm", async () => {
    // Wine's cmd.exe shows the batch file's first comment.
    assert.match(await run("npm", "--version"), /^\d+\.\d+\.\d+$/m);
  });

  test("comes from PATH, and from the workspace only by a path", async () => {
    assert.equal(await run("node", "-p", "process.execPath"), process.execPath);
    assert.match(await server.failure("run", { program: "only-here", args: [] }), /"only-here" was not found/);
    assert.equal(await run("tools/local", "one"), 'local "one"');
  });

  test("is not run by a cmd.exe of the workspace's", async (t) => {
    fs.writeFileSync(path.join(workspace, "cmd.exe"), "");
    t.after(() => fs.rmSync(path.join(workspace, "cmd.exe")));
    assert.equal(await run("run-node", "-p", "process.env.NoDefaultCurrentDirectoryInExePath"), "1");
  });

  test("does not find its own programs in the workspace", {
    skip: Boolean(WINE) && "Wine's cmd.exe always looks there",
  }, async () => {
    assert.equal(await run("bare-node", "-p", "1 + 1"), "2");
  });

  test("has the spec's Path in place of the server's PATH", async () => {
    const folder = makeFolder({ "only-here.cmd": batch("echo %PATH%") });
    assert.match(await server.text("own-path", { folder }), new RegExp(`${path.basename(folder)}\\s*$`));
  });

  test("gives its exit code through a batch file, and has a form for Windows", async () => {
    const failure = await server.failure("run", { program: "run-node", args: ["-e", "process.exit(7)"] });
    assert.match(failure, /^command-failed: .*exit code 7/);
    assert.equal((await server.text("system")).trim(), "windows");
  });
});

test("a worker may be a batch file, and is replaced after a crash", async () => {
  assert.deepEqual(JSON.parse(await server.text("arguments")), ['a "b" & c\\']);
  assert.match(await server.failure("crash"), /exit code 3/);
  assert.deepEqual(JSON.parse(await server.text("arguments")), ['a "b" & c\\']);
});

test("an upstream may be a batch file", async () => {
  assert.match(await server.text("read-there", { path: "note.txt" }), /a note/);
});

test("an isolated handler has its own process, and the workspace", async () => {
  const [pid, ...words] = (await server.text("isolated", { file: "note.txt" })).split(" ");
  assert.notEqual(Number(pid), server.pid);
  assert.equal(words.join(" "), "a note");
});

describe("a tree of processes ends", () => {
  const TREE = path.join(project, "programs/tree.mjs");
  const newRecord = () => path.join(makeFolder(), "pids.json");
  const isRunning = (pid) => {
    try {
      return process.kill(pid, 0);
    } catch {
      return false;
    }
  };
  const pidsIn = async (record) => {
    await until("the tree started", () => fs.statSync(record, { throwIfNoEntry: false })?.size > 0);
    return JSON.parse(fs.readFileSync(record, "utf8"));
  };
  const assertEnds = (pids) => until(`${pids.join(" and ")} ended`, () => !pids.some(isRunning));

  test("at a deadline", async () => {
    const record = newRecord();
    assert.match(await server.failure("stall", { record }), /^timeout/);
    await assertEnds(await pidsIn(record));
  });

  test("with its program, if it holds the output", async () => {
    const record = newRecord();
    await run("node", TREE, record, "leave");
    await assertEnds(await pidsIn(record));
  });

  test("but not a child of an earlier or later process with the same number", async (t) => {
    const from = Date.now();
    const child = spawn("cmd", { stdio: ["pipe", "ignore", "ignore"] });
    t.after(() => child.kill());
    const later = Date.now() + 100;
    await killDescendants([
      [process.pid, from - 100, from - 50],
      [process.pid, later, later],
    ]);
    assert.ok(isRunning(child.pid));
    await killDescendants([[process.pid, from, Date.now()]]);
    await assertEnds([child.pid]);
  });

  const endings = {
    "at a cancellation": (_, controller) => controller.abort(),
    "when the host closes the server's input": (own) => own.close(),
    "when the server is killed": (own) => process.kill(own.pid),
  };
  for (const [name, end] of Object.entries(endings)) {
    test(name, async (t) => {
      const [own, record, controller] = [await start(), newRecord(), new AbortController()];
      t.after(() => own.close());
      own.call("run", { program: "run-node", args: [TREE, record] }, { signal: controller.signal }).catch(() => {});
      const pids = await pidsIn(record);
      assert.ok(pids.every(isRunning));
      await end(own, controller);
      await assertEnds(pids);
    });
  }
});
