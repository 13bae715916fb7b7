import fs from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { isRunning } from "../support/processes.js";
import { hasProgram } from "../support/programs.js";
import { build, copyOf, makeFolder, typeErrors } from "../support/project.js";
import { hasSandbox, outerPid } from "../support/sandbox.js";
import { connect, dial, errorCodeOf, STATELESS, textOf } from "../support/wire.js";

let project;
beforeAll(async () => void (project = await build(copyOf("test/fixtures/pools"))));

const cacheEnv = () => ({ XDG_CACHE_HOME: makeFolder() });
const act = (wire, action, more) => wire.call("act", { action, ...more });
const count = (wire, more) => wire.data("act", { action: "count", ...more });
const statusOf = (result) => result._meta["toolwright/error"].data.execution_status;

const workerPid = async (wire) => outerPid(wire, (await count(wire)).pid);

/** Starts a call that never yields, and gives the pids of its worker and that worker's children. */
async function spin(wire, more) {
  const request = wire.send("tools/call", { name: "act", arguments: { action: "spin", ...more } });
  await expect.poll(() => wire.notifications("message")).toHaveLength(1);
  return {
    request,
    pids: wire
      .notifications("message")[0]
      .data.split(" ")
      .map((pid) => outerPid(wire, Number(pid))),
  };
}

test("the project passes strict tsc", () => {
  expect(typeErrors(project.dir)).toBe("");
});

describe.for([["unconfined", []], ...(hasSandbox ? [["under --sandbox", ["--sandbox"]]] : [])])("%s", ([, flags]) => {
  const open = (plan = {}, options = {}) =>
    connect(project.server, {
      ...options,
      args: [...flags, "--set", `plan=${JSON.stringify(plan)}`],
      env: { ...cacheEnv(), ...options.env },
    });

  describe("sessions", () => {
    test("keep their own workers, and a full pool refuses at once until one leaves", async () => {
      const first = await open({}, { transport: "tcp" });
      const [second, third] = [await dial(first.server.url), await dial(first.server.url)];
      const pid = await workerPid(first);
      const again = await count(first);
      expect([again.calls, outerPid(first, again.pid)]).toEqual([2, pid]);
      expect((await count(second)).calls).toBe(1);
      const refused = await act(third, "count");
      expect([textOf(refused), statusOf(refused)]).toEqual([
        expect.stringContaining("Pool size limit reached"),
        "not-executed",
      ]);
      first.close();
      await expect.poll(() => isRunning(pid)).toBe(false);
      expect((await count(third)).calls).toBe(1);
    });

    test("racing to start cannot pass the maximum", async () => {
      const wire = await open({}, { revision: STATELESS });
      const sessions = await Promise.all(Array.from({ length: 6 }, () => wire.data("open")));
      const results = await Promise.all(sessions.map((session) => act(wire, "count", session)));
      expect(results.filter((result) => !result.isError)).toHaveLength(2);
    });

    test("share one worker if the pool says so, and each is told of its loss", async () => {
      const first = await open({ shared: true }, { transport: "tcp" });
      const second = await dial(first.server.url);
      await count(first);
      expect((await count(second)).calls).toBe(2);
      await act(first, "crash");
      expect(textOf(await act(second, "count"))).toContain("exit code 3");
      expect([(await count(first)).calls, (await count(second)).calls]).toEqual([1, 2]);
    });

    test("take no worker once they have ended", async () => {
      const wire = await open({}, { transport: "tcp" });
      const leaver = await dial(wire.server.url);
      void leaver.send("tools/call", { name: "linger" });
      await expect.poll(() => wire.server.stderr).toContain("lingering");
      leaver.output.resetAndDestroy();
      await expect.poll(() => wire.server.stderr).toContain("after the end: The session has ended");
    });

    test("lose an idle worker, and are told so", async () => {
      const wire = await open({ idle: 0.5 });
      const pid = await workerPid(wire);
      await expect.poll(() => isRunning(pid)).toBe(false);
      expect(textOf(await act(wire, "count"))).toMatch(/released after 0.5 s.*Start over.*not run/s);
    });
  });

  test("a spare warms up unasked, and a dead one is not handed out", async () => {
    const wire = await open({ spares: 1 });
    const sparePid = async () => (await wire.data("status")).workers.find((worker) => !worker.session)?.pid;
    await expect.poll(sparePid).toBeDefined();
    const warm = await sparePid();
    await count(wire);
    expect((await wire.data("status")).workers.find((worker) => worker.isMine).pid).toBe(warm);
    await expect.poll(sparePid).toBeDefined();
    process.kill(await sparePid(), "SIGKILL");
    await expect.poll(sparePid).toBeUndefined();
    await wire.call("kill");
    expect((await count(wire)).calls).toBe(1);
  });

  describe("a deadline or cancellation", () => {
    test("interrupts a worker that yields, which keeps its state", async () => {
      const wire = await open();
      await count(wire);
      const late = await act(wire, "wait", { seconds: 0.1 });
      expect(late._meta["toolwright/error"]).toEqual({
        code: "timeout",
        data: { execution_status: "execution-unknown", soFar: "half" },
      });
      const request = wire.send("tools/call", {
        name: "act",
        arguments: { action: "wait" },
        _meta: { progressToken: 1 },
      });
      await expect.poll(() => wire.notifications("progress")).toHaveLength(1);
      await wire.cancel(request);
      expect((await count(wire)).calls).toBe(4);
    });

    test("drops a call that is still queued", async () => {
      const wire = await open();
      await count(wire);
      const [, queued] = await Promise.all([act(wire, "wait", { seconds: 0.6 }), act(wire, "count", { seconds: 0.1 })]);
      expect([errorCodeOf(queued), statusOf(queued)]).toEqual(["timeout", "not-executed"]);
      expect((await count(wire)).calls).toBe(3);
    });

    test("kills a worker that does not yield, with its children, and says so once", async () => {
      const wire = await open();
      await count(wire);
      const { request, pids } = await spin(wire, { seconds: 0.5 });
      expect(textOf((await request).result)).toMatch(/timed out.*was killed.*state is lost/s);
      await expect.poll(() => pids.filter(isRunning)).toEqual([]);
      expect((await count(wire)).calls).toBe(1);
      expect(wire.server.logged("worker.crashed")).toEqual([]);
    });

    test("that costs the worker is told by the next call, since a cancelled one has no reply", async () => {
      const wire = await open();
      await wire.cancel((await spin(wire)).request);
      expect(textOf(await act(wire, "count"))).toMatch(/was killed.*not run/s);
      expect((await count(wire)).calls).toBe(1);
    });
  });

  describe("a crash", () => {
    test("fails the call under way with the status and stderr, once, and nothing is sent again", async () => {
      const wire = await open();
      const result = await act(wire, "crash");
      expect(textOf(result)).toMatch(/exit code 3.*My last words.*Start over/s);
      expect(statusOf(result)).toBe("execution-unknown");
      expect((await count(wire)).calls).toBe(1);
      expect(wire.server.logged("worker.crashed")).toHaveLength(1);
      expect(wire.server.logged("worker.reaped")).toMatchObject([{ exitCode: 3 }]);
    });

    test("between calls is told by the next, which is not run", async () => {
      const wire = await open();
      process.kill(await workerPid(wire), "SIGKILL");
      await expect.poll(() => wire.server.logged("worker.crashed")).toHaveLength(1);
      expect(statusOf(await act(wire, "count"))).toBe("not-executed");
      expect((await count(wire)).calls).toBe(1);
    });

    test("three times opens the breaker for that session alone, until a kill", async () => {
      const wire = await open({}, { transport: "tcp" });
      for (let i = 0; i < 3; i++) expect(errorCodeOf(await act(wire, "crash"))).toBe("worker-lost");
      expect(errorCodeOf(await act(wire, "count"))).toBe("breaker-open");
      expect((await count(await dial(wire.server.url))).calls).toBe(1);
      expect(await wire.data("kill")).toMatchObject({ killed: false });
      expect((await count(wire)).calls).toBe(1);
    });

    test("stops counting once the breaker's window has passed", async () => {
      const wire = await open({ breaker: { crashes: 1, seconds: 1.5 } });
      await act(wire, "crash");
      expect(errorCodeOf(await act(wire, "count"))).toBe("breaker-open");
      await expect.poll(async () => (await act(wire, "count")).structuredContent?.calls).toBe(1);
    });
  });

  test("an error, a huge or deep answer and stray output cost only their own call", async () => {
    const wire = await open();
    expect((await act(wire, "fail"))._meta["toolwright/error"]).toEqual({
      code: "wrong",
      data: { execution_status: "completed", detail: 7 },
    });
    expect(textOf(await act(wire, "huge"))).toContain("larger than");
    expect(textOf(await act(wire, "deep"))).toContain("nested more than");
    expect((await wire.data("act", { action: "chatter" })).calls).toBe(4);
    expect(textOf(await wire.call("missing"))).toContain('"no-such-program-anywhere" was not found');
  });

  test("a worker gets settings as text, and neither the token nor secrets", async () => {
    const env = await (
      await open({}, { env: { MCP_TOKEN: "the-servers-token", POOL_KEY: "a-secret-key", OTHER: "kept" } })
    ).data("act", { action: "env" });
    expect(env).toMatchObject({ GREETING: "it's $HOME", argument: "say it's $HOME" });
    expect(env.OTHER).toBe(flags.length > 0 ? undefined : "kept");
    expect([env.MCP_TOKEN, env.POOL_KEY]).toEqual([undefined, undefined]);
  });

  test("no busy worker, nor a child of one, outlives a server that is killed", async () => {
    const wire = await open();
    const { pids } = await spin(wire);
    expect(pids.filter(isRunning)).toHaveLength(3);
    wire.server.child.kill("SIGKILL");
    await expect.poll(() => pids.filter(isRunning)).toEqual([]);
  });

  test.runIf(hasProgram("python3", "Install Python 3."))("the Python example runs from dist/ alone", async () => {
    const { dir, server } = await build(copyOf("docs/examples/python-worker"));
    fs.rmSync(path.join(dir, "worker"), { recursive: true });
    const wire = await connect(server, { args: flags, env: cacheEnv() });
    await wire.data("add-to-tally", { amount: 2 });
    expect(await wire.data("add-to-tally", { amount: 3 })).toEqual({ total: 5 });
    expect(textOf(await wire.call("add-to-tally", { amount: -9 }))).toContain("cannot fall below 0");
  });
});
