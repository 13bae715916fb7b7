import { describe, expect, test } from "vitest";
import { run } from "../support/project.js";
import { connect, errorCodeOf, STATELESS, textOf } from "../support/wire.js";
import { hasRedis, startRedis } from "./programs.js";
import { makeJournal, reach, useService, WITH_TASKS, wordAnswer } from "./service.js";

const service = useService();

describe.for([
  ["in memory, on stdio", "stdio", async () => []],
  ...(hasRedis ? [["with Redis, on HTTP", "http", async () => ["--redis", (await startRedis()).url]]] : []),
])("tasks %s", ([, transport, flagsOf]) => {
  async function start(args = []) {
    const journal = makeJournal();
    const options = { ...WITH_TASKS, transport, args: [...(await flagsOf()), ...args], env: journal.env };
    return { journal, wire: await connect(service.server, options) };
  }

  test("a task reports its progress, and ends as its handler does", async () => {
    const { wire, journal } = await start();
    const made = await wire.call("once", { id: "slow", ms: 50_000 });
    expect(made).toMatchObject({ resultType: "task", status: "working" });
    const { taskId } = made;
    const listening = wire.send("subscriptions/listen", { notifications: { taskIds: [taskId, "nobody's"] } });
    await expect.poll(() => wire.notifications("tasks").at(-1)?.statusMessage).toBe("Half way (1 of 2)");
    expect(wire.notifications("subscriptions/acknowledged")[0].notifications).toEqual({ taskIds: [taskId] });
    await wire.request("tasks/cancel", { taskId });
    expect((await wire.request("tasks/get", { taskId })).status).toBe("cancelled");
    await expect
      .poll(() => [journal.count("stopped"), wire.notifications("tasks").at(-1).status])
      .toEqual([1, "cancelled"]);
    await wire.cancel(listening);

    expect(textOf((await reach(wire, await wire.call("once", { id: "a" }), "completed")).result)).toBe(
      "a by anonymous",
    );
    const refused = await reach(wire, await wire.call("once", { id: "b", fail: "tool" }), "completed");
    expect([refused.result.isError, textOf(refused.result)]).toEqual([true, "No stock."]);
    const crashed = await reach(wire, await wire.call("once", { id: "c", fail: "bug" }), "completed");
    expect([crashed.result.isError, errorCodeOf(crashed.result)]).toEqual([true, "failed"]);
    expect(JSON.stringify(crashed)).not.toContain("inner detail");
    const large = await reach(wire, await wire.call("once", { id: "d", fail: "bigint" }), "completed");
    expect(large.result.structuredContent).toEqual({ id: 1 });
    expect(await wire.call("once", { id: 5, ms: "x" })).toMatchObject({ resultType: "complete", isError: true });
  });

  test("questions are round trips before the task, and its input after", async () => {
    const { wire, journal } = await start(["--confirm"]);
    const made = await wire.call("ask");
    const { taskId, inputRequests } = await reach(wire, made, "input_required");
    expect([...wire.asked, ...Object.values(inputRequests)].map(({ params }) => params.message)).toEqual([
      "First?",
      "Second?",
    ]);
    const slip = { [Object.keys(inputRequests)[0]]: wordAnswer(5) };
    await expect(wire.request("tasks/update", { taskId, inputResponses: slip })).rejects.toThrow("is still open");
    await wire.request("tasks/update", {
      taskId,
      inputResponses: { stale: wordAnswer("no"), [Object.keys(inputRequests)[0]]: wordAnswer("two") },
    });
    expect(textOf((await reach(wire, made, "completed")).result)).toBe("one two");

    await reach(wire, await wire.call("once", { id: "agreed" }), "completed");
    expect([wire.asked.length, journal.count("began")]).toEqual([2, 1]);
  });

  test("a task expires once it has ended or is left waiting, and not while it works", async () => {
    const { wire } = await start(["--task-ttl", "1"]);
    const made = await Promise.all([
      wire.call("once", { id: "a" }),
      wire.call("ask"),
      wire.call("again", { id: "b", ms: 50_000 }),
    ]);
    const states = () =>
      Promise.all(
        made.map(async ({ taskId }) =>
          wire.request("tasks/get", { taskId }).then(
            ({ status }) => status,
            ({ code }) => code,
          ),
        ),
      );
    await expect.poll(states).toEqual([-32602, -32602, "working"]);
  });
});

test("without the extension the same handler is an ordinary call, unless it requires a task", async () => {
  for (const revision of [STATELESS, "2025-11-25"]) {
    const wire = await connect(service.server, {
      revision,
      capabilities: { elicitation: {} },
      answer: () => wordAnswer("so"),
    });
    expect(textOf(await wire.call("once", { id: "a" }, { _meta: { progressToken: 1 } }))).toBe("a by anonymous");
    expect(wire.notifications("progress")).toEqual([{ progressToken: 1, progress: 1, total: 2, message: "Half way" }]);
    expect(textOf(await wire.call("ask"))).toBe("so so");
    await expect(wire.call("must", { id: "a" })).rejects.toMatchObject({ code: -32021 });
  }
  expect(run(service.server, ["must", "--id", "a"]).stdout).toBe("a by anonymous\n");
});

test("a signal waits for a task that is not safe to stop, the end of input does not, and tasks are bounded", async () => {
  const journal = makeJournal();
  const options = { ...WITH_TASKS, env: journal.env, args: ["--max-tasks", "2"] };
  const wire = await connect(service.server, options);
  await Promise.all([wire.call("once", { id: "a", ms: 1500 }), wire.call("again", { id: "b", ms: 500_000 })]);
  await expect(wire.call("once", { id: "c" })).rejects.toThrow("--max-tasks");
  await expect.poll(() => journal.count("began")).toBe(2);
  wire.server.child.kill("SIGTERM");
  expect([await wire.server.exited, journal.count("ended", "a"), journal.count("stopped", "b")]).toEqual([0, 1, 1]);

  const left = await connect(service.server, options);
  await left.call("once", { id: "d", ms: 500_000 });
  await expect.poll(() => journal.count("began", "d")).toBe(1);
  left.server.child.stdin.end();
  expect([await left.server.exited, journal.count("stopped", "d")]).toEqual([0, 1]);
});
