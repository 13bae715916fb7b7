import { setTimeout as sleep } from "node:timers/promises";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Queue } from "bullmq";
import { Redis } from "ioredis";
import { describe, expect, test } from "vitest";
import { hasProgram } from "../support/programs.js";
import { read, ROOT } from "../support/project.js";
import { forThisTest, listen } from "../support/server.js";
import { dial, errorCodeOf, HttpWire, STATELESS, textOf } from "../support/wire.js";
import { hasRedis, NGINX, startNginx, startRedis } from "./programs.js";
import { handleIn, makeJournal, reach, useService, WITH_TASKS, wordAnswer } from "./service.js";

const service = useService();
const STATE_KEY = { MCP_STATE_KEY: "a-key-of-at-least-thirty-two-characters" };

async function startPair({ args = [], env } = {}) {
  const [redis, journal] = [await startRedis(), makeJournal()];
  const start = async (name) =>
    forThisTest(
      await listen(service.server, "http", ["--redis", redis.url, "--replica", name, ...args], {
        env: { ...journal.env, ...env },
      }),
    );
  const [a, b] = await Promise.all([start("a"), start("b")]);
  return { redis, journal, a, b };
}

/** The same session, as another replica is sent it. */
function alsoAt(url, wire) {
  return forThisTest(new HttpWire(url, { headers: wire.headers, answer: wire.answer }));
}

describe.runIf(hasRedis)("replicas", () => {
  test("any replica serves a session of the older revisions", async () => {
    const { a, b } = await startPair();
    const atA = await dial(a.url, { capabilities: { elicitation: {} }, answer: () => wordAnswer("far") });
    const atB = alsoAt(b.url, atA);
    await atB.openStream();
    await atA.request("resources/subscribe", { uri: "service://board" });
    const stranger = await dial(a.url, { revision: STATELESS });
    await expect
      .poll(
        async () =>
          (await stranger.call("touch", { uri: "service://board" })) && atB.notifications("resources/updated")[0],
      )
      .toEqual({ uri: "service://board" });

    // The question comes from b, and its answer goes to a.
    const write = atB.write.bind(atB);
    atB.write = (message) => (message.method ? write(message) : atA.write(message));
    expect(textOf(await atB.call("ask"))).toBe("far far");

    expect(textOf(await atA.call("count"))).toBe("count 1");
    expect(errorCodeOf(await atB.call("count"))).toBe("wrong-replica");
    expect(textOf(await atA.call("count"))).toBe("count 2");

    await fetch(b.url, { method: "DELETE", headers: atA.headers });
    await expect(atA.request("ping")).rejects.toThrow("has ended");
  });

  test.for([
    ["MCP_STATE_KEY", STATE_KEY],
    ["a key kept in Redis", {}],
  ])("with %s, a round trip may end elsewhere, and consent counts once", async ([, env]) => {
    const { a, b, journal } = await startPair({ args: ["--confirm"], env });
    const [atA, atB] = await Promise.all(
      [a, b].map(({ url }) => dial(url, { revision: STATELESS, capabilities: { elicitation: {} } })),
    );
    const call = { name: "once", arguments: { id: "x" } };
    const { requestState, inputRequests } = (await atA.send("tools/call", call)).result;
    const agreed = { ...call, requestState, inputResponses: { [Object.keys(inputRequests)[0]]: { action: "accept" } } };
    expect((await atB.send("tools/call", agreed)).result.resultType).toBe("complete");
    expect((await atA.send("tools/call", agreed)).result.resultType).toBe("input_required");
    expect(journal.count("began")).toBe(1);
  });

  test("while Redis is down plain calls go on and the rest fail, and a task under way is not lost", async () => {
    const { a, b, redis, journal } = await startPair({ env: STATE_KEY });
    const [wire, old] = [await dial(a.url, WITH_TASKS), await dial(a.url)];
    const made = await wire.call("once", { id: "x", ms: 1000 });
    await expect.poll(() => journal.count("began")).toBe(1);
    await redis.close();
    const health = async ({ url }) => (await fetch(new URL("/healthz", url))).json();
    await expect.poll(() => health(a)).toEqual({ status: "degraded", redis: "down" });
    for (const each of [wire, old]) expect(textOf(await each.call("whoami"))).toContain("anonymous");
    await expect(wire.call("once", { id: "y" })).rejects.toThrow("Redis, which cannot be reached");
    await expect(wire.request("tasks/get", made)).rejects.toThrow("Redis");
    await expect(alsoAt(b.url, old).request("ping")).rejects.toThrow("Redis");
    const late = forThisTest(await listen(service.server, "http", ["--redis", redis.url], { env: journal.env }));

    await expect.poll(() => journal.count("ended")).toBe(1);
    await redis.restart();
    for (const each of [a, late]) await expect.poll(() => health(each)).toEqual({ status: "ok", redis: "up" });
    await reach(wire, made, "completed");
    const atLate = await dial(late.url, WITH_TASKS);
    await reach(atLate, await atLate.call("once", { id: "z" }), "completed");
    expect(journal.entries("began").map(([, id]) => id)).toEqual(["x", "z"]);

    // A Redis that is frozen keeps its connections open.
    redis.child.kill("SIGSTOP");
    await expect(wire.call("once", { id: "frozen" })).rejects.toThrow("Redis");
  });

  test("a replica that is stopping takes no task, and tasks that wait for answers hold up none", async () => {
    const { a, b, journal } = await startPair();
    const [plain, wire] = [await dial(a.url), await dial(b.url, WITH_TASKS)];
    void plain.send("tools/call", { name: "once", arguments: { id: "plain", ms: 500_000 } });
    await expect.poll(() => journal.count("began")).toBe(1);
    a.child.kill("SIGTERM");
    await expect
      .poll(() =>
        fetch(a.url).then(
          () => false,
          () => true,
        ),
      )
      .toBe(true);
    await Promise.all(Array.from({ length: 101 }, async () => reach(wire, await wire.call("wait"), "input_required")));
    for (const id of "abcd") await reach(wire, await wire.call("once", { id }), "completed");
    expect(journal.entries("ended").map(([, , pid]) => Number(pid))).toEqual(Array(4).fill(b.child.pid));
    a.child.kill("SIGTERM");
  });

  test("a task's call is recorded once under one id, also if it is cancelled in the queue", async () => {
    const { a, b, redis } = await startPair();
    const wire = await dial(a.url, WITH_TASKS);
    const logged = () =>
      [a, b].flatMap((each) => each.logged("call")).map(({ id, outcome, task }) => ({ id, outcome, task }));
    const done = await wire.call("once", { id: "x" });
    await reach(wire, done, "completed");
    const connection = new Redis(redis.url);
    await new Queue("tasks", { connection, prefix: "toolwright:service" }).pause();
    const queued = await wire.call("once", { id: "y" });
    const { call } = JSON.parse(await connection.get(`toolwright:service:task:${queued.taskId}`));
    connection.disconnect();
    for (let count = 0; count < 2; count++) await wire.request("tasks/cancel", queued);
    await expect
      .poll(() => logged().toSorted((x, y) => x.outcome.localeCompare(y.outcome)))
      .toEqual([
        { id: call.id, outcome: "cancelled", task: queued.taskId },
        { id: expect.any(String), outcome: "ok", task: done.taskId },
      ]);
  });

  test("a task that format 1 queued is run", async () => {
    const { a, redis } = await startPair();
    const stored = read(ROOT, "test/service/stored-task.json");
    const { id, tool } = JSON.parse(stored);
    const connection = new Redis(redis.url);
    await connection.set(`toolwright:service:task:${id}`, stored);
    await new Queue("tasks", { connection, prefix: "toolwright:service" }).add(tool, {}, { jobId: id });
    connection.disconnect();
    expect(textOf((await reach(await dial(a.url, WITH_TASKS), { taskId: id }, "completed")).result)).toBe(
      "kept by anonymous",
    );
  });

  test.runIf(hasProgram(NGINX, "Install nginx.", ["-v"]))(
    "behind nginx, with one of two killed, every task ends truly and none runs twice that must not",
    { timeout: 180_000 },
    async () => {
      const { a, b, journal } = await startPair({ env: STATE_KEY });
      const url = await startNginx([a.url, b.url]);
      const wire = await dial(url, WITH_TASKS);

      // The official client repeats a handle in a header, and nginx routes by it.
      const client = forThisTest(
        new Client({ name: "test", version: "1" }, { versionNegotiation: { mode: { pin: STATELESS } } }),
      );
      await client.connect(new StreamableHTTPClientTransport(new URL(url)));
      await client.listTools();
      const session = handleIn(await (await dial(a.url, WITH_TASKS)).call("open"));
      const count = async () => textOf(await client.callTool({ name: "count", arguments: { session } }));
      expect([await count(), await count(), await count()]).toEqual(["count 2", "count 3", "count 4"]);
      const old = alsoAt(url, await dial(a.url));
      expect([textOf(await old.call("count")), textOf(await old.call("count"))]).toEqual(["count 1", "count 2"]);
      const waiting = await (await dial(a.url, WITH_TASKS)).call("ask");

      const steady = { answered: [], failed: 0, isOn: true };
      const calling = (async () => {
        for (; steady.isOn; await sleep(10))
          await wire.call("whoami").then(
            (result) => steady.answered.push(JSON.parse(textOf(result)).pid),
            () => steady.failed++,
          );
      })();
      const accepted = new Map();
      const submit = async (index) => {
        const id = `${index % 2 ? "once" : "again"}-${index}`;
        accepted.set(id, await wire.call(id.split("-")[0], { id, ms: index % 3 ? 4000 : 10 }));
      };
      for (let index = 0; index < 150; index++) await submit(index);
      a.child.kill("SIGKILL");
      await a.exited;
      for (let index = 150; index < 200; index++) await submit(index);

      const tally = { completed: 0, unknown: 0, repeated: 0 };
      for (const [id, { taskId }] of accepted) {
        let task;
        await expect
          .poll(async () => (task = await wire.request("tasks/get", { taskId })).status, {
            timeout: 60_000,
            interval: 200,
          })
          .not.toBe("working");
        const starts = journal.entries("began", id).map(([, , pid]) => Number(pid));
        if (id.startsWith("once")) expect(starts.length, id).toBeLessThanOrEqual(1);
        if (task.status === "completed") {
          expect([textOf(task.result), journal.count("ended", id) > 0]).toEqual([`${id} by anonymous`, true]);
          tally[starts.length > 1 ? "repeated" : "completed"]++;
        } else {
          expect([id.split("-")[0], task.error.message, starts.includes(b.child.pid)]).toEqual([
            "once",
            expect.stringContaining("outcome is unknown"),
            false,
          ]);
          tally.unknown++;
        }
      }
      steady.isOn = false;
      await calling;
      expect(Object.values(tally).map((each) => each > 0)).toEqual([true, true, true]);
      // Only a call that was with the replica as it died may fail.
      expect([new Set(steady.answered), steady.failed <= 1]).toEqual([new Set([a.child.pid, b.child.pid]), true]);

      expect((await reach(wire, waiting, "failed")).statusMessage).toContain("outcome is unknown");
      expect(await count()).toContain('lives on the replica "a"');
      expect([errorCodeOf(await old.call("count")), textOf(await old.call("count"))]).toEqual([
        "state-lost",
        "count 1",
      ]);
    },
  );
});
