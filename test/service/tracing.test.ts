import { beforeAll, expect, test } from "vitest";
import { mockApi } from "../support/mock-api.js";
import { build, run } from "../support/project.js";
import { forThisTest, listen } from "../support/server.js";
import { connect, dial, STATELESS, textOf } from "../support/wire.js";
import { freePort, hasRedis, startRedis } from "./programs.js";
import { reach, WITH_TASKS } from "./service.js";

const FILES = {
  "specs/all.yaml": `
config:
  api: { type: string, env: API, default: none }
upstreams:
  peer: { url: "{config.api}" }
tools:
  ask: { description: Ask., hints: [read-only], input: { word: string }, http: { url: "{config.api}/{word}" } }
  slow: { description: Ask., hints: [read-only, long-running], http: { url: "{config.api}" } }
  forward: { description: Ask., hints: [read-only], upstream: peer/plain }
  plain: { description: Answer., hints: [read-only] }
  fail: { description: Fail., hints: [read-only], input: { word: string } }
`,
  "handlers/plain.ts": 'export default () => "plain";',
  "handlers/fail.ts": "export default ({ word }) => { throw new Error(word); };",
};
let project;
beforeAll(async () => void (project = await build(FILES)));

const parentIn = (digit) => ({ traceparent: `00-${digit.repeat(32)}-${digit.repeat(16)}-01` });
const under = (digit) => ({ traceId: digit.repeat(32), parentSpanId: digit.repeat(16) });

async function startCollector() {
  const collector = await mockApi();
  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
    OTEL_EXPORTER_OTLP_PROTOCOL: "http/json",
    OTEL_BSP_SCHEDULE_DELAY: "20",
    no_proxy: "*",
  };
  const spans = () =>
    collector.requests
      .flatMap(({ body }) => JSON.parse(body).resourceSpans)
      .flatMap(({ scopeSpans }) => scopeSpans)
      .flatMap((scope) => scope.spans)
      .map((span) => ({
        ...span,
        attributes: Object.fromEntries(span.attributes.map(({ key, value }) => [key, value.stringValue])),
      }));
  const spanOf = async (name) => {
    await expect.poll(() => spans().map((span) => span.name)).toContain(name);
    return spans().find((span) => span.name === name);
  };
  const serve = async (API, args = []) =>
    forThisTest(await listen(project.server, "http", ["--trace", ...args], { env: { ...env, API } }));
  return { collector, spans, spanOf, serve };
}

test("a span continues _meta or the header, is passed on, and holds no argument", async () => {
  const [{ collector, spanOf, serve }, api] = [await startCollector(), await mockApi()];
  const wire = await dial((await serve(api.url)).url, { revision: STATELESS, headers: parentIn("1") });
  await wire.call("ask", { word: "confidential" }, { _meta: parentIn("2") });
  const asked = await spanOf("tools/call ask");
  expect(asked).toMatchObject({
    ...under("2"),
    kind: 2,
    attributes: { "mcp.method.name": "tools/call", "gen_ai.tool.name": "ask", "mcp.protocol.version": STATELESS },
  });
  expect(api.last.headers.traceparent).toBe(`00-${asked.traceId}-${asked.spanId}-01`);

  await wire.call("fail", { word: "confidential" });
  expect(await spanOf("tools/call fail")).toMatchObject({
    ...under("1"),
    status: { code: 2 },
    attributes: { "error.type": "tool_error" },
  });
  expect(collector.requests.map(({ body }) => body).join()).not.toContain("confidential");
});

test("an upstream's span is the child of the call's", async () => {
  const { spanOf, serve } = await startCollector();
  const wire = await dial((await serve((await serve("none")).url)).url);
  expect(textOf(await wire.call("forward"))).toBe("plain");
  const { traceId, spanId } = await spanOf("tools/call forward");
  expect(await spanOf("tools/call plain")).toMatchObject({ traceId, parentSpanId: spanId });
});

test.for(hasRedis ? ["memory", "Redis"] : ["memory"])("a task in %s stays in its caller's trace", async (store) => {
  const [{ spanOf, serve }, api] = [await startCollector(), await mockApi()];
  const { url } = await serve(api.url, store === "Redis" ? ["--redis", (await startRedis()).url] : []);
  const wire = await dial(url, WITH_TASKS);
  await reach(wire, await wire.call("slow", {}, { _meta: parentIn("3") }), "completed");
  expect(api.last.headers.traceparent).toContain(under("3").traceId);
  expect((await spanOf("tools/call slow")).traceId).toBe(under("3").traceId);
});

test("a collector that is down costs no call, and does not keep the server alive", async () => {
  const endpoint = `http://127.0.0.1:${await freePort()}`;
  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: endpoint,
    OTEL_BSP_SCHEDULE_DELAY: "20",
    OTEL_EXPORTER_OTLP_TIMEOUT: "100",
  };
  const wire = await connect(project.server, { args: ["--trace"], env });
  expect(textOf(await wire.call("plain"))).toBe("plain");
  await expect.poll(() => wire.server.logged("trace.export-failed").length).toBe(1);
  expect(textOf(await wire.call("plain"))).toBe("plain");
  wire.server.child.stdin.end();
  expect(await wire.server.exited).toBe(0);
});

test("a protocol that is not offered is refused by name", () => {
  const { status, stderr } = run(project.server, ["--trace", "plain"], {
    env: { OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" },
  });
  expect([status, stderr]).toEqual([2, expect.stringContaining('http/protobuf, http/json, not "grpc"')]);
});
