import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { BUNDLED_SERVER, COMPILER, connect, makeFolder, read, ROOT, SLOW, toolwright, until } from "./support.mjs";

const TOOL = "tools:\n  hello:\n    description: Say hello.\n    hints: [read-only]\n";

test("init writes a project that compiles and passes its examples", () => {
  const dir = makeFolder();
  toolwright(dir, "init");
  assert.match(toolwright(dir, "test"), /passed/);
});

test("a diagnostic names its file and line", () => {
  const cwd = makeFolder({ "specs/a/b.yaml": `${TOOL}    hnits: []\n`.replaceAll("\n", "\r\n") });
  const { status, stdout, stderr } = spawnSync(process.execPath, [COMPILER, "check"], { cwd, encoding: "utf8" });
  assert.equal(status, 1);
  assert.match(stdout + stderr, /^specs\/a\/b\.yaml:5:5: error/m);
});

test("the bundled specs give the files that were generated on Linux", SLOW, () => {
  assert.match(toolwright(ROOT, "generate", "--check"), /up to date/);
});

test("generate waits for a scanner, and rename and pack work", SLOW, async () => {
  const dir = makeFolder({ "specs/a.yaml": TOOL, "handlers/hello.ts": 'export default () => "hello";\n' });
  toolwright(dir, "generate");
  fs.writeFileSync(path.join(dir, "specs/a.yaml"), TOOL.replace("Say hello", "Greet"));
  const descriptor = fs.openSync(path.join(dir, "generated/catalog.json"), "r");
  const ended = once(spawn(process.execPath, [COMPILER, "generate"], { cwd: dir, stdio: "ignore" }), "exit");
  const hasDraft = () => fs.readdirSync(path.join(dir, "generated")).some((name) => name.endsWith(".tmp"));
  await until("a draft was written", hasDraft);
  await sleep(1500);
  fs.closeSync(descriptor);
  assert.deepEqual(await ended, [0, null]);
  assert.match(read(dir, "generated/catalog.json"), /Greet/);

  toolwright(dir, "rename", "tool", "hello", "greet");
  assert.deepEqual(fs.readdirSync(path.join(dir, "handlers")), ["greet.ts"]);
  toolwright(dir, "pack", "--out", "a.mcpb");
  assert.match(read(dir, "a.mcpb"), /manifest\.json/);
});

test("dev serves a handler's new code", SLOW, async (t) => {
  const dir = makeFolder({ "specs/a.yaml": TOOL, "handlers/hello.ts": 'export default () => "first";\n' });
  const dev = await connect([COMPILER, "dev", "--dir", dir], { env: { NODE_PATH: process.env.NODE_PATH ?? "" } });
  t.after(() => dev.close());
  assert.equal(await dev.text("hello"), "first");
  fs.writeFileSync(path.join(dir, "handlers/hello.ts"), 'export default () => "second";\n');
  await until("the edit was served", async () => (await dev.text("hello")) === "second");
});

test("import mcp reads a server that a batch file starts", SLOW, async (t) => {
  const dir = makeFolder({ "bin/other.cmd": `@node "${BUNDLED_SERVER}" --groups files\r\n` });
  toolwright(dir, "import", "mcp", "--name", "other", "--", "bin\\other.cmd");
  toolwright(dir, "generate");
  const options = { cwd: makeFolder(), env: { MCP_PROJECT_ROOT: dir } };
  const server = await connect([path.join(dir, "dist/server.js")], options);
  t.after(() => server.close());
  assert.match(await server.text("fs-read-file", { path: "bin/other.cmd" }), /--groups files/);
});
