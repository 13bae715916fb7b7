import { once } from "node:events";
import http from "node:http";
import path from "node:path";
import { expect, test } from "vitest";
import { assemble } from "../../runtime/server.js";
import { Dispatcher } from "../../runtime/protocol/dispatcher.js";
import { nodeHandler } from "../../runtime/transports/http/index.js";
import { run } from "../support/project.js";
import { forThisTest } from "../support/server.js";
import { connect, STATELESS } from "../support/wire.js";
import { reach, useService, WITH_TASKS } from "./service.js";

const service = useService();

async function statusOf(url, route, headers) {
  const [response] = await once(http.get(new URL(route, url), { headers }), "response");
  return response.resume().statusCode;
}

test("each call is audited and counted once, with none of its arguments", async () => {
  const headers = { authorization: "Bearer the-token" };
  const wire = await connect(service.server, {
    ...WITH_TASKS,
    transport: "http",
    args: ["--metrics", "--token", "the-token"],
    headers,
  });
  await wire.call("whoami", { note: "private words" });
  await wire.call("whoami", { "private name": 1 });
  const { taskId } = await reach(wire, await wire.call("once", { id: "private id", fail: "bug" }), "completed");
  const line = {
    time: expect.any(String),
    level: "info",
    event: "call",
    caller: "anonymous",
    id: expect.any(String),
    ms: expect.any(Number),
  };
  await expect
    .poll(() => wire.server.logged("call"))
    .toEqual([
      { ...line, tool: "whoami", outcome: "ok" },
      { ...line, tool: "whoami", outcome: "error" },
      { ...line, tool: "once", outcome: "failed", task: taskId },
    ]);

  const metrics = await (await fetch(new URL("/metrics", wire.url), { headers })).text();
  expect(metrics).toContain('mcp_tool_calls_total{tool="whoami",outcome="error"} 1\n');
  expect(metrics).toContain('mcp_tool_call_duration_seconds_count{tool="whoami"} 2\n');
  expect([await statusOf(wire.url, "/metrics"), await statusOf(wire.url, "/healthz", { host: "10.0.0.7" })]).toEqual([
    401, 200,
  ]);
});

test("a caller past its rate is told when to come back, and a batch counts each message", async () => {
  const wire = await connect(service.server, { transport: "http", revision: STATELESS, args: ["--rate-limit", "5/h"] });
  const ping = (id) => ({ jsonrpc: "2.0", id, method: "ping" });
  await fetch(wire.url, {
    method: "POST",
    body: JSON.stringify([1, 2, 3, 4].map(ping)),
    headers: { "content-type": "application/json" },
  });
  await wire.call("whoami");
  await expect(wire.call("whoami")).rejects.toThrow("5 requests in 3600 s");
  expect([wire.lastStatus, Math.round(wire.lastHeaders.get("retry-after") / 60)]).toEqual([429, 12]);
  expect([await statusOf(wire.url, "/healthz"), await statusOf(wire.url, "/metrics")]).toEqual([200, 404]);
});

test("beyond loopback there is a rate limit by default", async () => {
  const { definition } = await import(path.join(service.dir, "generated/server.ts"));
  const dispatcher = new Dispatcher(assemble(definition, { allowUnauthenticated: true }));
  // The handler is told where it listens, so the socket itself can stay on loopback.
  const server = forThisTest(http.createServer(await nodeHandler(dispatcher, {}, "0.0.0.0")).listen(0, "127.0.0.1"));
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  let admitted = 0;
  while (admitted < 5000 && (await statusOf(url, "/mcp")) !== 429) admitted++;
  expect([admitted >= 1200, admitted < 5000]).toEqual([true, true]);
});

test("--allow-host admits a proxy's name and no other", async () => {
  const { url } = await connect(service.server, { transport: "http", args: ["--allow-host", "mcp.example.com"] });
  const statuses = ["MCP.example.com:8443", "other.example.com"].map((host) => statusOf(url, "/mcp", { host }));
  expect(await Promise.all(statuses)).toEqual([405, 403]);
});

test("a flag that cannot work is refused with its cause", () => {
  const refusals = [
    [["--redis", "redis://127.0.0.1:1"], "no meaning on stdio"],
    [["--tcp", "--metrics"], "no meaning on tcp"],
    [["--http", "--redis", "localhost"], "takes a URL"],
    [["--http", "--rate-limit", "fast"], "requests a minute"],
    [["--http", "--allow-host", "https://a.example.com"], "no scheme"],
    [["--compat", "claude"], "one of portable, gemini, openai"],
  ];
  for (const [args, message] of refusals)
    expect(run(service.server, args[0] === "--http" ? [...args, "--port", "0"] : args)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    });
});
