// One failure of another server costs one call.
import { once } from "node:events";
import http from "node:http";
import path from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { ALL_CAPABILITIES } from "../server/sampler.js";
import { isRunning } from "../support/processes.js";
import { build, makeFolder } from "../support/project.js";
import { forThisTest, listen } from "../support/server.js";
import { errorCodeOf, textOf } from "../support/wire.js";
import { gateway, gatewayFor, node, relay } from "./servers.js";

const TOOLS = [{ name: "t", inputSchema: { type: "object" }, outputSchema: { type: "object", required: ["never"] } }];
const HELLO = {
  protocolVersion: "2025-06-18",
  capabilities: { tools: {}, logging: {} },
  serverInfo: { name: "a", version: "1" },
};

function replyTo({ id, method }, text) {
  const result = {
    initialize: HELLO,
    "tools/list": { tools: TOOLS },
    "tools/call": { content: [{ type: "text", text }] },
  }[method];
  return JSON.stringify({ jsonrpc: "2.0", id, ...(result ? { result } : { error: { code: -32601, message: "No" } }) });
}

async function serve(handle) {
  const server = http.createServer((request, response) => {
    if (request.method === "POST") void json(request).then((message) => handle(request, response, message));
    else handle(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/mcp`;
}

/** A call's arguments say how it goes wrong. One that is `held` is answered at `release()`. */
async function withSessions() {
  const state = { session: 1, gone: 404, ran: [], held: [], release: () => state.held.splice(0).map((each) => each()) };
  state.url = await serve((request, response, message) => {
    const headers = { "content-type": "application/json", "mcp-session-id": state.session };
    if (!message) return response.writeHead(405).end();
    if (
      !["initialize", "server/discover"].includes(message.method) &&
      request.headers["mcp-session-id"] !== `${state.session}`
    )
      return response.writeHead(state.gone).end("No valid session ID");
    if (message.id === undefined) return response.writeHead(202).end();
    const { status, held, cut, name } = message.params?.arguments ?? {};
    if (status) return response.writeHead(status, { "retry-after": 7 }).end("Not now");
    if (cut === "stream")
      return response
        .writeHead(200, { "content-type": "text/event-stream" })
        .write(": hi\n\n", () => response.destroy());
    if (cut) return response.destroy();
    if (name) state.ran.push(name);
    const answer = () => response.writeHead(200, headers).end(replyTo(message, `session ${headers["mcp-session-id"]}`));
    return held ? state.held.push(answer) : answer();
  });
  return state;
}

test("of parallel calls on HTTP, only the one that is refused or cut fails, and an expired session is renewed", async () => {
  const server = await withSessions();
  const wire = await gateway({ web: { url: server.url } });
  const call = async (args) => textOf(await relay(wire, "web", "t", args));
  for (const [args, said] of [
    [{ status: 429 }, /answered with HTTP 429 \(Retry-After: 7\): Not now/],
    [{ status: 503 }, /HTTP 503.*may have run/],
    [{ cut: "stream" }, /was lost.*not sent again/],
    [{ cut: "socket" }, /was lost.*not sent again/],
  ]) {
    const patient = call({ held: true });
    await expect.poll(() => server.held).toHaveLength(1);
    expect(await call(args)).toMatch(said);
    server.release();
    expect(await patient).toBe("session 1");
  }
  await call();
  for (const gone of [404, 400]) {
    Object.assign(server, { gone, session: server.session + 1, ran: [] });
    expect(await Promise.all([call({ name: "a" }), call({ name: "b" })])).toEqual(
      Array(2).fill(`session ${server.session}`),
    );
    expect(server.ran.join("")).toMatch(/^(ab|ba)$/);
  }
  await expect.poll(async () => (await wire.data("mcp__servers")).servers[0].connected).toBe(true);
  expect(await call({ status: 404 })).toContain("HTTP 404");
});

test("a url that speaks only the old SSE is reached, and again after its stream has ended", async () => {
  let stream;
  const url = await serve((request, response, message) => {
    if (request.headers.authorization !== "Bearer a-long-token") return response.writeHead(401).end();
    if (!message) {
      stream = response.writeHead(200, { "content-type": "text/event-stream" });
      return stream.write("event: endpoint\ndata: /messages\n\n");
    }
    if (request.url !== "/messages") return response.writeHead(405).end();
    response.writeHead(202).end();
    if (message.params?.arguments?.cut) return stream.end();
    return message.id !== undefined && stream.write(`data: ${replyTo(message, "old")}\n\n`);
  });
  const wire = await gateway({ old: { url, headers: { Authorization: "Bearer a-long-token" } }, locked: { url } });
  expect(textOf(await relay(wire, "old", "t"))).toBe("old");
  expect(textOf(await relay(wire, "old", "t", { cut: true }))).toContain("was lost");
  expect(textOf(await relay(wire, "old", "t"))).toBe("old");
  expect(textOf(await relay(wire, "locked", "t"))).toContain("HTTP 401");
});

/** Its argument delays its start. */
const PROGRAM = `const [HELLO, TOOLS] = ${JSON.stringify([HELLO, TOOLS])};
setTimeout(() => require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const message = JSON.parse(line), { spin, ignore } = message.params?.arguments ?? {};
  while (spin);
  if (message.method === "tools/call")
    console.log(JSON.stringify({ jsonrpc: "2.0", method: "notifications/message", params: { level: "error", data: process.env.TOKEN } }));
  if (message.id !== undefined && !ignore) console.log((${String(replyTo)})(message, String(process.pid)));
}), Number(process.argv[2] ?? 0));`;
const program = () => path.join(makeFolder({ "a.cjs": PROGRAM }), "a.cjs");

test("a program that is stuck in a loop is replaced, and one that is only slow is kept", async () => {
  const wire = await gateway({ a: { ...node(program()), timeout: 1000, env: { TOKEN: "a-private-value" } } });
  await wire.request("logging/setLevel", { level: "info" });
  await wire.data("mcp__connect", { server: "a" });
  const pidNow = async () => Number(textOf(await relay(wire, "a", "t")));
  const first = await pidNow();
  expect(wire.notifications("message")).toEqual([{ level: "error", data: "[secret]" }]);
  expect(errorCodeOf(await relay(wire, "a", "t", { ignore: true }))).toBe("timeout");
  expect(await pidNow()).toBe(first);
  expect(errorCodeOf(await relay(wire, "a", "t", { spin: true }))).toBe("timeout");
  const second = await pidNow();
  expect([isRunning(first), isRunning(second)]).toEqual([false, true]);
});

test("Codex's limit on a start is its own, and no part of a call's", async () => {
  const entry = (name, keys) =>
    `[mcp_servers.${name}]\ncommand = ${JSON.stringify(process.execPath)}\nargs = ${JSON.stringify([program(), "1200"])}\n${keys}\n`;
  const toml =
    entry("late", "startup_timeout_sec = 0.3") + entry("slow", "startup_timeout_sec = 40\ntool_timeout_sec = 1");
  const wire = await gatewayFor(path.join(makeFolder({ "config.toml": toml }), "config.toml"));
  const [late, slow] = await Promise.all([relay(wire, "late", "t"), relay(wire, "slow", "t")]);
  expect(textOf(late)).toContain("did not start: it timed out after 0.3 s");
  expect(textOf(slow)).toMatch(/^\d+$/);
});

test("a task-only tool of 2026-07-28 is followed, with its question, and cancelled with its call", async () => {
  const { server } = await build({
    "specs/a.yaml":
      "tools:\n  job: { description: d, hints: [additive, long-running], task: { required: true }, input: { waits?: boolean } }",
    "handlers/job.ts": `export default async ({ waits }, ctx) => {
      if (!waits) return (await ctx.ask("Who?", { name: { type: "string" } })).name;
      console.error("waiting");
      await new Promise((resolve) => ctx.signal.addEventListener("abort", resolve));
      console.error("cut short");
    };`,
  });
  const web = forThisTest(await listen(server, "http"));
  const answer = () => ({ action: "accept", content: { name: "Ada" } });
  const wire = await gateway({ web: { url: web.url } }, { capabilities: ALL_CAPABILITIES, answer });
  expect(textOf(await relay(wire, "web", "job"))).toBe("Ada");
  const request = wire.send("tools/call", {
    name: "mcp__call",
    arguments: { server: "web", tool: "job", args: { waits: true } },
  });
  await expect.poll(() => web.stderr).toContain("waiting");
  await wire.cancel(request);
  await expect.poll(() => web.stderr).toContain("cut short");
});

test("a task is cancelled also if its call was, before the task's id had arrived", async () => {
  const { dir, server } = await build({
    "specs/a.yaml": "tools:\n  job: { description: d, hints: [additive, long-running], task: { required: true } }",
    "handlers/job.ts": `export default async (_, ctx) => {
      console.error("waiting");
      await new Promise((resolve) => ctx.signal.addEventListener("abort", resolve));
      console.error("cut short");
    };`,
    "late.cjs": `const { prototype } = require("node:http").ServerResponse, { end } = prototype;
      prototype.end = function (body) {
        setTimeout(() => end.call(this, body), String(body).includes('"resultType":"task"') ? 1000 : 0);
      };`,
  });
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(`${dir}/late.cjs`)}` };
  const web = forThisTest(await listen(server, "http", [], { env }));
  const wire = await gateway({ web: { url: web.url } });
  const request = wire.send("tools/call", { name: "mcp__call", arguments: { server: "web", tool: "job" } });
  await expect.poll(() => web.stderr).toContain("waiting");
  await wire.cancel(request);
  await expect.poll(() => web.stderr).toContain("cut short");
});
