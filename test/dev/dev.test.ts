import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { expect, test } from "vitest";
import { isRunning } from "../support/processes.js";
import { makeFolder, read, toolwright, writeFiles } from "../support/project.js";
import { dial, STATELESS, StreamWire, textOf } from "../support/wire.js";
import { makeWorkshop, startHttp, startToolwright, toolSpec, wordFile } from "./workshop.js";

const KEEPS_RUNNING = "The last good server keeps running.";
const CRASH = { "specs/crash.yaml": toolSpec("crash"), "handlers/crash.ts": "export default () => process.exit(3);" };

test("on stdio, it outlasts a broken start, a broken edit, a server that does not start, and a crash", async () => {
  const dir = makeWorkshop({
    "specs/group.yaml": "groups:\n  extra:\n    descripton: More.\n",
    ...CRASH,
  });
  const dev = startToolwright(dir, ["dev", "--", "--groups", "extra", "--max-message-bytes", "999", "--size", "3"]);
  // The wire fails on any line that is not JSON.
  const wire = await new StreamWire(dev.child.stdout, dev.child.stdin).open();
  expect(wire.greeting.capabilities.tools).toEqual({ listChanged: true });
  expect(await wire.toolNames()).toEqual([]);
  await dev.said("specs/group.yaml:3:5: error unknown-key");

  await dev.edit({ "specs/group.yaml": "groups:\n  extra:\n    enabled: false\n" }, "Unknown flag --size");
  await dev.edit({ "specs/size.yaml": "config:\n  size:\n    type: integer\n    default: 1\n    flag: size\n" });
  expect(await wire.toolNames()).toEqual(["ask", "crash", "wait", "who"]);
  expect(wire.notifications("tools/list_changed")).toHaveLength(1);
  const first = await wire.data("who");

  await dev.edit({ "lib/word.ts": 'export { word } from "./later/word.js";' }, KEEPS_RUNNING);
  expect(dev.stderr).toContain("lib/word.ts:1:22: error bad-handler");
  expect(await wire.data("who")).toEqual(first);
  const waiting = wire.send("tools/call", { name: "wait", arguments: { file: "never" } });
  await dev.said("Waiting for never");
  await dev.edit({ "lib/later/word.ts": 'export const word = "two";' });
  expect(isRunning(first.pid)).toBe(true);
  await wire.cancel(waiting);
  await expect.poll(() => isRunning(first.pid)).toBe(false);

  await expect(wire.call("crash")).rejects.toThrow("The server ended during the request (exit code 3).");
  const last = await wire.data("who");
  expect(last.word).toBe("two");
  wire.writeRaw("{");
  wire.writeRaw(JSON.stringify("x".repeat(1000)));
  const refusals = () => wire.received.flatMap(({ id, error }) => (id === undefined && error ? error.code : []));
  await expect.poll(() => new Set(refusals())).toEqual(new Set([-32700, -32600]));

  const unfinished = wire.call("wait", { file: "go" });
  dev.child.stdin.end();
  await dev.said("Waiting for go");
  writeFiles(dir, { go: "" });
  expect(textOf(await unfinished)).toBe("two");
  expect(await dev.exited).toBe(0);
  expect(isRunning(last.pid)).toBe(false);
});

test("over HTTP, the guards hold, and a session, its stream and a subscription outlast swaps", async () => {
  const dir = makeWorkshop({
    ...CRASH,
    "lib/word.ts": "export const = ;",
    "specs/board.yaml": "resources:\n  board:\n    uri: board://one\n    text: Empty.\n",
    "specs/touch.yaml": toolSpec("touch"),
    "handlers/touch.ts":
      'export default (_, ctx) => { ctx.log("info", "Hm."); ctx.changed("board://one"); return ""; };',
  });
  const dev = await startHttp(dir, ["--token", "generate"]);
  const headers = { authorization: `Bearer ${/Token: (\w+)/.exec(dev.stderr)[1]}` };
  const statusOf = async (sent, { page = "/mcp", method = "POST" } = {}) => {
    const options = { method, headers: { "content-type": "application/json", ...sent }, agent: false };
    const body = method === "POST" ? '{"jsonrpc":"2.0","id":1,"method":"ping"}' : undefined;
    const [reply] = await once(http.request(new URL(page, dev.url), options).end(body), "response");
    return reply.resume().statusCode;
  };
  const old = await dial(dev.url, { headers });
  const session = { "mcp-session-id": old.headers["mcp-session-id"] };
  const guarded = () =>
    Promise.all([
      statusOf({ ...headers, ...session }),
      statusOf(session),
      statusOf({}, { page: "/docs/", method: "GET" }),
      statusOf({ ...headers, host: "example.com" }),
      statusOf({ ...headers, origin: "https://example.com" }),
      statusOf({ ...headers, "mcp-session-id": "unknown" }),
    ]);
  expect(await guarded()).toEqual([200, 401, 401, 403, 403, 404]);

  await dev.edit(wordFile("one"));
  // The session had no stream at the swap, and is told when it opens one.
  await old.openStream();
  await expect.poll(() => old.notifications("tools/list_changed")).toHaveLength(1);
  await old.request("resources/subscribe", { uri: "board://one" });
  await old.request("logging/setLevel", { level: "error" });
  const modern = await dial(dev.url, { headers, revision: STATELESS });
  const notifications = { toolsListChanged: true, resourceSubscriptions: ["board://one"] };
  const listening = modern.send("subscriptions/listen", { notifications });
  const _meta = { "io.modelcontextprotocol/subscriptionId": listening.id };
  await expect.poll(() => modern.notifications("subscriptions/acknowledged")).toEqual([{ notifications, _meta }]);
  expect((await modern.request("tools/list")).ttlMs).toBe(0);

  await dev.edit(wordFile("two"));
  expect(await guarded()).toEqual([200, 401, 401, 403, 403, 404]);
  await old.call("touch");
  const noticesOf = (wire) => wire.received.flatMap(({ method }) => method?.slice("notifications/".length) ?? []);
  const changed = ["tools/list_changed", "prompts/list_changed", "resources/list_changed"];
  await expect.poll(() => noticesOf(old)).toEqual([...changed, ...changed, "resources/updated"]);
  await expect
    .poll(() => noticesOf(modern))
    .toEqual(["subscriptions/acknowledged", "tools/list_changed", "resources/updated"]);
  expect(modern.notifications("tools/list_changed")).toEqual([{ _meta }]);
  expect(old.headers).toMatchObject(session);
  expect(await statusOf({ ...headers, ...session }, { method: "DELETE" })).toBe(200);
  expect(await statusOf({ ...headers, ...session })).toBe(404);

  await expect(modern.call("crash")).rejects.toThrow("The server ended during the request");
  await dev.said("The server ended (exit code 3)");
  const { pid } = await modern.data("who");
  await expect.poll(() => modern.notifications("tools/list_changed")).toHaveLength(2);
  dev.child.kill("SIGKILL");
  await expect.poll(() => isRunning(pid)).toBe(false);
});

test("generate --watch follows includes, embedded files, workers' scripts and removals", async () => {
  const shared = makeFolder({ "specs/a.yaml": toolSpec("shared"), "handlers/shared.ts": 'export default () => "";' });
  const dir = makeFolder({
    "specs/server.yaml": JSON.stringify({
      include: [shared],
      resources: { motto: { uri: "shop://motto", file: "../motto.txt" } },
      workers: { helper: { command: ["node", "../helper.js"] } },
    }),
    "motto.txt": "Measure once.",
    "helper.js": "",
  });
  const watcher = startToolwright(dir, ["generate", "--watch"]);
  let builds = 0;
  watcher.child.stdout.on("data", (text) => (builds += String(text).split("Watching").length - 1));
  const after = async (change) => {
    const expected = builds + 1;
    change();
    await expect.poll(() => builds, { timeout: 40_000 }).toBe(expected);
    return JSON.parse(read(dir, "generated/catalog.json")).tools.map(({ name }) => name);
  };
  expect(await after(() => {})).toEqual(["shared"]);
  expect(await after(() => writeFiles(shared, { "specs/a.yaml": toolSpec("renamed") }))).toEqual(["shared"]);
  await watcher.said("missing-file");
  const handlers = path.join(shared, "handlers");
  expect(await after(() => fs.renameSync(`${handlers}/shared.ts`, `${handlers}/renamed.ts`))).toEqual(["renamed"]);
  expect(await after(() => writeFiles(dir, { "specs/b.yaml": toolSpec("own") }))).toEqual(["own", "renamed"]);
  await after(() => writeFiles(dir, { "handlers/own.ts": 'export default () => "Mine.";' }));
  await after(() => writeFiles(dir, { "helper.js": "// Changed." }));
  await after(() => writeFiles(dir, { "motto.txt": "Measure twice." }));
  const prebuilt = fs.readdirSync(path.join(dir, "generated/prebuilt"));
  expect(prebuilt.map((name) => read(dir, `generated/prebuilt/${name}`)).join()).toContain("Measure twice.");
  expect(await after(() => fs.rmSync(path.join(dir, "specs/b.yaml")))).toEqual(["renamed"]);
  watcher.child.kill("SIGINT");
  expect([await watcher.exited, builds]).toEqual([0, 8]);
});

test.for([
  [["dev", "--", "--tcp"], "cannot pass --tcp"],
  [["dev", "--", "--read-only", "who"], '"who" is not one'],
  [["dev", "--port", "1"], "--port has no meaning on stdio"],
  [["generate", "--watch", "--check"], "Choose one of --check and --watch"],
])("%j is wrong usage", ([args, cause]) => {
  expect(toolwright(args, { cwd: makeFolder() })).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
});
