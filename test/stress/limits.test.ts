// Each limit holds, names its flag, and leaves room for other callers.
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, describe, expect, test } from "vitest";
import { Issuer } from "../../runtime/features/auth/issuer.js";
import { hasRedis, startRedis } from "../service/programs.js";
import { mockApi, sendJson } from "../support/mock-api.js";
import { build, copyOf, read, writeFiles } from "../support/project.js";
import { forThisTest, listen } from "../support/server.js";
import { connect, dial, errorCodeOf, HANDSHAKE, STATELESS, TAKES_TASKS, textOf } from "../support/wire.js";

let shared, local;
beforeAll(async () => {
  const dir = copyOf("test/fixtures/load");
  writeFiles(dir, { "specs/tools.yaml": read(dir, "specs/tools.yaml").replace(/^server:\n.*\n/, "") });
  [shared, local] = [await build(copyOf("test/fixtures/load")), await build(dir)];
});

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const waitIn = (wire, input = {}) => wire.send("tools/call", { name: "wait", arguments: input });

async function team(...args) {
  const server = forThisTest(await listen(shared.server, "http", args));
  const as = (caller, options) =>
    dial(server.url, { revision: STATELESS, headers: { "x-caller": caller }, ...options });
  return { server, as };
}

/** Repeats a step until it is refused. */
async function untilRefused(step) {
  for (let count = 0; ; count++) {
    const refusal = await step().then(
      (result) => result?.isError && textOf(result),
      (error) => error.message,
    );
    if (refusal) return [count, refusal];
  }
}

describe("a caller at a limit is refused, and another is not", () => {
  test("sessions and handles", async () => {
    const { as } = await team("--max-sessions", "20");
    const [early, hog] = [await as("early", { revision: HANDSHAKE }), await as("hog")];
    expect(await untilRefused(() => hog.call("open"))).toEqual([16, expect.stringMatching(/share.*--max-sessions/)]);
    await expect(as("hog", { revision: HANDSHAKE })).rejects.toThrow("--max-sessions");
    expect(textOf(await early.call("quick"))).toBe("ok");
    expect((await (await as("late")).data("open")).session).toBeTypeOf("string");
  });

  test("sessions that hold nothing push out only their caller's own", async () => {
    const { as } = await team("--max-sessions", "20");
    const early = await as("early", { revision: HANDSHAKE });
    for (let i = 0; i < 40; i++) await as("hog", { revision: HANDSHAKE });
    expect(textOf(await early.call("quick"))).toBe("ok");
  });

  test("requests, but for pings", async () => {
    const { as } = await team("--max-requests", "10");
    const [hog, other] = [await as("hog", { revision: HANDSHAKE }), await as("other")];
    times(8, () => waitIn(hog));
    await expect.poll(() => other.data("count")).toMatchObject({ began: 8 });
    await expect(hog.call("quick")).rejects.toThrow(/share.*--max-requests/);
    expect(await hog.request("ping")).toEqual({});
  });

  test("questions that go unanswered", async () => {
    const { server } = await build({
      "handlers.ts": read(shared.dir, "handlers.ts"),
      "specs/a.yaml": `server: { authenticate: ../handlers.ts#authenticate }
tools:
  drop: { description: A tool., hints: [destructive], handler: ../handlers.ts#quick }
  quick: { description: A tool., hints: [read-only], handler: ../handlers.ts#quick }`,
    });
    const { url } = forThisTest(await listen(server, "http", ["--confirm", "--max-requests", "10"]));
    const options = { revision: HANDSHAKE, capabilities: { elicitation: {} }, answer: () => new Promise(() => {}) };
    const [hog, other] = await Promise.all(
      ["hog", "other"].map((caller) => dial(url, { ...options, headers: { "x-caller": caller } })),
    );
    for (let count = 1; count <= 20; count++) {
      void hog.send("tools/call", { name: "drop" });
      await expect.poll(() => hog.asked.length, { interval: 5 }).toBe(count);
    }
    await expect(hog.call("drop")).rejects.toThrow(/wait for its answer.*--max-requests/);
    expect(textOf(await other.call("quick"))).toBe("ok");
  });

  test("programs", async () => {
    const { as } = await team("--max-processes", "10");
    const [hog, other] = [await as("hog"), await as("other")];
    const refusal = await Promise.race(times(9, () => hog.call("sleep", { seconds: 60 }).catch(() => {})));
    expect([errorCodeOf(refusal), textOf(refusal)]).toEqual(["busy", expect.stringContaining("--max-processes")]);
    expect((await other.call("sleep", { seconds: 0 })).isError).toBeUndefined();
  });

  test.for(["memory", "Redis"])("tasks and their bytes, in %s", async (store, { skip }) => {
    skip(store === "Redis" && !hasRedis);
    const redis = store === "Redis" ? ["--redis", (await startRedis()).url] : [];
    const { as } = await team("--max-tasks", "20", "--max-task-bytes", "1000000", ...redis);
    const [large, many, other] = await Promise.all(
      ["large", "many", "other"].map((caller) => as(caller, { capabilities: TAKES_TASKS })),
    );
    const started = [];
    const start = async () => void started.push(await large.call("wait", { text: "x".repeat(150_000) }));
    expect(await untilRefused(start)).toEqual([5, expect.stringMatching(/share.*--max-task-bytes/)]);
    // With Redis, those that run have left the queue.
    expect((await untilRefused(() => many.call("wait")))[1]).toMatch(/share.*--max-tasks/);
    expect((await other.call("wait")).resultType).toBe("task");
    await large.request("tasks/cancel", { taskId: started[0].taskId });
    await start();
  });
});

test.for(["http", "tcp"])(
  "past --max-connections on %s, an idle one goes, or else the new one is told",
  async (kind) => {
    const server = forThisTest(await listen(local.server, kind, ["--max-connections", "3"]));
    const socket = async () => {
      const opened = net.connect(new URL(server.url).port, "127.0.0.1").on("error", () => {});
      forThisTest({ close: () => opened.destroy() });
      await once(opened, "connect");
      return opened.setEncoding("utf8");
    };
    const body = '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"wait"}}';
    const idle = [await socket(), await socket(), await socket()].map((each) => once(each.resume(), "close"));
    for (let busy = 1; busy <= 3; busy++) {
      if (kind === "tcp") (await socket()).write(`${body}\n`);
      else {
        const options = { method: "POST", agent: false, headers: { "content-type": "application/json" } };
        const request = http.request(server.url, options).on("error", () => {});
        forThisTest({ close: () => request.destroy() });
        await once(request.end(body), "finish");
      }
      await idle[busy - 1];
    }
    await sleep(200);
    expect((await once(await socket(), "data"))[0]).toContain("--max-connections");
  },
);

describe("a stream that is full", () => {
  test("still has its cancellations and pings read, and a request that was cancelled while it waited never runs", async () => {
    const wire = await connect(local.server);
    const calls = times(1100, () => waitIn(wire));
    expect(await wire.request("ping")).toEqual({});
    for (const call of calls.slice(1024)) void wire.cancel(call);
    for (const call of calls.slice(0, 1024)) void wire.cancel(call);
    await expect.poll(async () => (({ began, ended }) => began - ended)(await wire.data("count"))).toBe(0);
    expect((await wire.data("count")).began).toBeLessThanOrEqual(1024);
  });

  test("refuses requests that have no room to wait, and reads on", async () => {
    const wire = await connect(local.server, { args: ["--max-requests", "2", "--max-message-bytes", "5000"] });
    const calls = times(100, () => waitIn(wire));
    expect((await calls.at(-1)).error.message).toContain("--max-requests");
    expect(await wire.request("ping")).toEqual({});
  });

  test("answers every request of a client that only sends faster than it is served", async () => {
    const wire = await connect(local.server, { args: ["--max-requests", "2", "--max-message-bytes", "5000"] });
    const replies = await Promise.all(times(100, () => waitIn(wire, { ms: 1 })));
    expect(replies.filter(({ error }) => error)).toEqual([]);
  });
});

test.for(["stdio", "tcp"])("a call is aborted when its host has gone from %s", async (transport) => {
  const wire = await connect(local.server, { transport, env: { TELL: "1" } });
  void waitIn(wire);
  await expect.poll(() => wire.data("count")).toMatchObject({ began: 1 });
  const { child, exited } = wire.server;
  if (transport === "tcp") await wire.close();
  else for (const stream of [child.stdin, child.stdout]) stream.destroy();
  await expect.poll(() => wire.server.stderr).toContain("aborted");
  if (transport === "stdio") expect(await exited).toBe(0);
});

test("a host that has only ended its input gets its reply", async () => {
  const wire = await connect(local.server);
  const reply = waitIn(wire, { ms: 1300 });
  wire.server.child.stdin.end();
  expect(textOf((await reply).result)).toBe("OK");
});

test("a message that is too large or too deep is refused by its id", async () => {
  const wire = await connect(local.server, { args: ["--max-message-bytes", "100000", "--max-json-depth", "10"] });
  const params = (value) => `"params":{"name":"quick","arguments":{"id":7,"a":${value},"id":8}}`;
  for (const [value, flag] of [
    [`"${"x".repeat(300_000)}"`, "--max-message-bytes"],
    ["[".repeat(20) + "]".repeat(20), "--max-json-depth"],
  ]) {
    wire.received.length = 0;
    wire.writeRaw(`{"jsonrpc":"2.0","id":"first","method":"tools/call",${params(value)}}`);
    wire.writeRaw(`{"method":"tools/call",${params(value)},"jsonrpc":"2.0","id":99}`);
    await wire.request("ping");
    const refusals = wire.received.filter(({ error }) => error?.message.includes(flag));
    expect(refusals.map(({ id }) => id)).toEqual(["first", 99]);
  }
});

test("lines that nobody reads are dropped, and counted", async () => {
  const wire = await connect(local.server, { args: ["--max-log-bytes", "100000"] });
  const { server } = wire;
  server.child.stderr.pause();
  await wire.call("print", { count: 5000 });
  server.child.stderr.resume();
  let printed = 5000;
  await expect
    .poll(async () => (await wire.call("print", { count: 1 }), printed++, server.logged("log.dropped")))
    .toHaveLength(1);
  const [{ lines }] = server.logged("log.dropped");
  expect(lines).toBeGreaterThan(4000);
  await expect.poll(() => lines + server.stderr.match(/^x+$/gm).length).toBe(printed);
});

test.runIf(hasRedis)("a shutdown says that it waits for Redis, and then ends", async () => {
  const redis = await startRedis();
  const { server, as } = await team("--redis", redis.url);
  const wire = await as("one", { capabilities: TAKES_TASKS });
  await wire.call("wait", { ms: 1000 });
  await expect.poll(() => wire.data("count")).toMatchObject({ began: 1 });
  await redis.close();
  server.child.kill("SIGTERM");
  expect(await server.exited).toBe(0);
  expect(server.logged("shutdown.waiting").map(({ message }) => message)).toContainEqual(
    expect.stringMatching(/Redis.*10 s/),
  );
  expect(server.logged("task.unrecorded")).toHaveLength(1);
});

test("an issuer that fails is asked for its keys once, and then left alone for a while", async () => {
  let fetches = 0;
  const api = await mockApi(({ url }, response) => {
    if (url !== "/keys") return sendJson(response, { issuer: api.url, jwks_uri: `${api.url}/keys` });
    fetches++;
    return sendJson(response, {}, 500);
  });
  const issuer = new Issuer({ issuer: api.url, audience: "a" });
  const token = `${Buffer.from('{"alg":"RS256","kid":"unknown"}').toString("base64url")}.e30.AA`;
  await expect(issuer.verify(token)).rejects.toThrow("answered 500");
  const began = Date.now();
  for (let i = 0; i < 200; i++) await expect(issuer.verify(token)).rejects.toThrow("answered 500");
  expect(fetches).toBeLessThanOrEqual(2 + (Date.now() - began) / 1000);
  await sleep(1000);
  const before = fetches;
  await issuer.verify(token).catch(() => {});
  expect(fetches).toBe(before + 1);
});

test.for(["give", "give-isolated"])("%s tells what JSON has no form for", async (tool) => {
  const wire = await connect(local.server);
  const texts = [];
  for (const kind of ["bigint", "cycle", "map", "pairs", "inner"]) texts.push(textOf(await wire.call(tool, { kind })));
  expect(texts).toEqual([
    'No.\n{"code":"no","data":{"id":"1"}}',
    'No.\n{"code":"no"}',
    '{"a":[1]}',
    "[[1,{}]]",
    '{"cause":{"name":"RangeError","message":"Far."}}',
  ]);
  expect((await wire.call(tool, { kind: "error" })).isError).toBe(true);
});
