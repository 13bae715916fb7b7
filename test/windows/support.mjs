// The checks run on node:test, since Vitest's native parts are installed for the checkout's own system.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

assert.equal(process.platform, "win32", "Run these with npm run test:windows.");

export const ROOT = path.resolve(import.meta.dirname, "../..");
export const BUNDLED_SERVER = path.join(ROOT, "dist/server.js");
export const COMPILER = path.join(ROOT, "build/generator/cli/main.js");
/** Wine's major version, or undefined on Windows itself. */
export const WINE = Number(process.env.WINE_VERSION) || undefined;
export const SLOW = { skip: Boolean(process.env.SHORT_CHECKS) && "only in the full form" };

// Wine 8 lacks this option, and `fetch` could not connect.
if (WINE) {
  const { connect: dial } = net;
  net.connect = (options) => Object.assign(dial(options), { setKeepAlive: () => {} });
}

// Users' folders have spaces and accents.
const scratch = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), "toolwright é ")));
process.env.XDG_CACHE_HOME = path.join(scratch, "cache");
process.once("exit", () => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 10 }));

export function makeFolder(files = {}) {
  const dir = fs.mkdtempSync(path.join(scratch, "Folder-"));
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
    fs.writeFileSync(path.join(dir, name), content);
  }
  return dir;
}

export function read(dir, file) {
  return fs.readFileSync(path.join(dir, file), "utf8");
}

/** Runs the compiler, which must succeed, and gives all that it printed. */
export function toolwright(cwd, ...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [COMPILER, ...args], { cwd, encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
  return stdout + stderr;
}

/** The official client. As hosts do, it gives a server on stdio only a few variables. */
export function connect(args, { env, cwd } = {}) {
  const kept = { XDG_CACHE_HOME: process.env.XDG_CACHE_HOME, WINEDLLOVERRIDES: process.env.WINEDLLOVERRIDES ?? "" };
  return clientOn(new StdioClientTransport({ command: process.execPath, args, cwd, env: { ...kept, ...env } }));
}

export async function clientOn(transport) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  const call = (name, args = {}, options) => client.callTool({ name, arguments: args }, options);
  const textOf = (result) => result.content.map((block) => block.text).join("\n");
  return {
    pid: transport.pid,
    call,
    close: () => client.close(),
    async text(name, args) {
      const result = await call(name, args);
      assert.ok(!result.isError, textOf(result));
      return textOf(result);
    },
    /** The code and message of a call that must fail. */
    async failure(name, args) {
      const result = await call(name, args);
      assert.ok(result.isError, `${JSON.stringify(args)} gave ${textOf(result)}`);
      return `${result._meta?.["toolwright/error"]?.code}: ${textOf(result)}`;
    },
  };
}

export async function until(what, check) {
  for (const end = Date.now() + 30_000; !(await check()); await sleep(50))
    assert.ok(Date.now() < end, `It never came true that ${what}.`);
}

/** Holds a file as a scanner does, and returns what lets it go. */
export function hold(file) {
  const EXCLUSIVE = 0x10000000;
  const descriptor = fs.openSync(file, fs.constants.O_RDONLY | EXCLUSIVE);
  return () => fs.closeSync(descriptor);
}
