import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { after, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { BUNDLED_SERVER, clientOn, connect, hold, makeFolder, read, ROOT, SLOW, until, WINE } from "./support.mjs";

const outer = makeFolder({ "Work/Note.txt": "a note", "Work2/secret.txt": "outside" });
const workspace = path.join(outer, "Work");
const server = await connect([BUNDLED_SERVER, "--workspace", workspace.toLowerCase()]);
after(() => server.close());

describe("the workspace", () => {
  const note = path.join(workspace, "Note.txt");
  const assertRefused = async (pattern, files) => {
    for (const file of files) {
      assert.match(await server.failure("fs-read-file", { path: file }), pattern, file);
      assert.match(await server.failure("fs-write-file", { path: file, content: "x" }), pattern, file);
    }
    assert.deepEqual(fs.readdirSync(workspace), ["Note.txt"]);
    assert.equal(read(outer, "Work2/secret.txt"), "outside");
  };

  test("holds a file however its path is spelled", async () => {
    const absolute = [note, note.toUpperCase(), note.toLowerCase(), note.replaceAll("\\", "/"), `\\\\?\\${note}`];
    const relative = ["NOTE.TXT", ".\\a\\..\\Note.txt", "..\\WORK/note.txt", `${note.slice(0, 2)}Note.txt`];
    for (const file of [...absolute, ...relative, note.slice(2)])
      assert.match(await server.text("fs-read-file", { path: file }), /a note/, file);
  });

  test("ends at its folder, and at its drive", async () => {
    const secret = path.join(outer, "Work2/secret.txt");
    const absent = ["Q", "R", "S"].find((letter) => !fs.existsSync(`${letter}:\\`));
    const drives = [path.join(ROOT, "absent.txt"), `${absent}:${note.slice(2)}`, `${absent}:Note.txt`, "\\absent.txt"];
    await assertRefused(/^outside-workspace/, ["..\\Work2\\secret.txt", secret, `\\\\?\\${secret}`, ...drives]);
  });

  test("has no share and no device", async () => {
    const share = `\\\\127.0.0.1\\${note.replace(":", "$")}`;
    const shares = [share, share.replaceAll("\\", "/"), `\\\\?\\UNC${share.slice(1)}`];
    await assertRefused(/^outside-workspace/, [...shares, "\\\\.\\NUL", "\\\\.\\pipe\\toolwright-absent"]);
    assert.match(await server.failure("fs-set-project-root", { path: path.dirname(share) }), /^outside-workspace/);
    await assertRefused(/^bad-path.*name of a device/, ["NUL", "con", "aux.txt", "a/COM1", "lpt1 .log", "CONIN$"]);
  });

  test("has no stream, and no name that Windows would change or refuse", async () => {
    await assertRefused(/^bad-path.*stream/, ["Note.txt:hidden", "Note.txt::$DATA", "folder::$INDEX_ALLOCATION/x"]);
    await assertRefused(/^bad-path.*dot or a space/, [
      "Note.txt.",
      "Note.txt ",
      ".git./config",
      ".. /Work2/secret.txt",
    ]);
    await assertRefused(/^bad-path.*character/, ["a?.txt", "a|b", "No<", "a\tb"]);
  });

  test("ends at a junction", { skip: Boolean(WINE) && "Wine makes no junctions" }, async (t) => {
    const link = path.join(workspace, "link");
    fs.symlinkSync(path.join(outer, "Work2"), link, "junction");
    t.after(() => fs.rmdirSync(link));
    assert.match(await server.failure("fs-read-file", { path: "link/secret.txt" }), /^outside-workspace/);
  });

  test("takes names that only look like those, and paths past 260 characters", async () => {
    for (const file of ["console.txt", "null/com10.txt", ".hidden/a b.txt", `${"folder-name/".repeat(25)}deep.txt`]) {
      await server.text("fs-write-file", { path: file, content: "one\r\ntwo\n" });
      assert.equal(read(workspace, file), "one\r\ntwo\n");
    }
  });

  test("waits for a scanner to let go of a file, but not for ever", async () => {
    const descriptor = fs.openSync(note, "r");
    const writing = server.text("fs-write-file", { path: "note.TXT", content: "changed" });
    await until("the draft was written", () => fs.readdirSync(workspace).some((name) => name.endsWith(".tmp")));
    await sleep(500);
    assert.equal(fs.readFileSync(descriptor, "utf8"), "a note");
    fs.closeSync(descriptor);
    await writing;
    assert.equal(read(workspace, "Note.txt"), "changed");
    assert.ok(fs.readdirSync(workspace).includes("Note.txt"));
  });

  test("says so if another program keeps a file", SLOW, async (t) => {
    t.after(hold(note));
    assert.match(await server.failure("fs-write-file", { path: "Note.txt", content: "x" }), /another program/);
    assert.ok(!fs.readdirSync(workspace).some((name) => name.endsWith(".tmp")));
  });
});

test("a whole drive, or the folder of all users, is too broad a root", async (t) => {
  const own = await connect([BUNDLED_SERVER], { cwd: ROOT });
  t.after(() => own.close());
  for (const folder of ["c:\\", "C:\\USERS"])
    assert.match(await own.failure("fs-set-project-root", { path: folder }), /^root-too-broad/);
});

test("HTTP serves the same tools", async (t) => {
  const folder = makeFolder({ "a.txt": "over HTTP" });
  const child = spawn(process.execPath, [BUNDLED_SERVER, "--http", "--port", "0", "--workspace", folder]);
  t.after(() => child.kill() && once(child, "close"));
  let log = "";
  child.stderr.on("data", (text) => (log += text));
  await until("it listened", () => /listening on \S+\n/.test(log));
  const client = await clientOn(new StreamableHTTPClientTransport(new URL(/listening on (\S+)/.exec(log)[1])));
  assert.match(await client.text("fs-read-file", { path: "a.txt" }), /over HTTP/);
  await client.close();
});

test("the command line calls a tool in the current folder", () => {
  const options = { cwd: makeFolder({ "a/é.txt": "日本" }), encoding: "utf8" };
  const args = [BUNDLED_SERVER, "fs-read-file", "--path", "a\\é.txt"];
  const { stdout, stderr } = spawnSync(process.execPath, args, options);
  assert.match(stdout, /日本/, stderr);
});

test("the gateway starts a server by npx, from a file that Notepad saved", SLOW, async (t) => {
  const entry = { command: "npx", args: ["--offline", "-c", "other"], env: { MCP_PROJECT_ROOT: "${workspaceFolder}" } };
  const folder = makeFolder({
    ".cursor/mcp.json": `\ufeff${JSON.stringify({ mcpServers: { other: entry } }, null, 2).replaceAll("\n", "\r\n")}`,
    "node_modules/.bin/other.cmd": `@node "${BUNDLED_SERVER}"\r\n`,
    "package.json": "{}",
    "a.txt": "through npx",
  });
  const gateway = await connect([BUNDLED_SERVER, "--gateway-config", path.join(folder, ".cursor/mcp.json")]);
  t.after(() => gateway.close());
  const input = { server: "other", tool: "fs-read-file", args: { path: "a.txt" } };
  assert.match(await gateway.text("mcp__call", input), /through npx/);
});
