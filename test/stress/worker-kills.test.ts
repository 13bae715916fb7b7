import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { makeFolder } from "../support/project.js";
import { connect, dial, errorCodeOf, HANDSHAKE, STATELESS, textOf } from "../support/wire.js";
import { HAS_PROC, useStressProject, workersOf } from "./project.js";
import { dice, heapCap, PATIENT, report, sized, tally } from "./scale.js";

const project = useStressProject();
const KILLS = sized(10, 1000);
const [SESSIONS, CALLS_IN_FLIGHT] = [4, 3];

test.runIf(HAS_PROC)("under random kills each call runs at most once, and gets its own answer", PATIENT, async () => {
  const { below, pick } = dice();
  const journal = path.join(makeFolder(), "journal");
  const { server } = await connect(project.server, { transport: "tcp", env: heapCap(128) });
  const marks = { answered: [], "not-executed": [], "execution-unknown": [] };
  const counts = { kills: 0 };
  let isOver = false;

  const callOnce = async ({ wire, owner, handle }) => {
    const [tool, mark] = [pick(["own", "own", "common"]), `${owner}/${(counts.calls = (counts.calls ?? 0) + 1)}`];
    const request = wire.send("tools/call", {
      name: tool,
      arguments: { owner, mark, ms: below(4), journal, ...handle },
    });
    // A cancelled call may get no answer.
    if (below(40) === 0) return wire.cancel(request);
    const { result } = await request;
    if (result.isError) {
      expect(errorCodeOf(result), textOf(result)).toBe("worker-lost");
      return marks[result._meta["toolwright/error"].data.execution_status].push(mark);
    }
    expect(result.structuredContent).toMatchObject({ mark, ...(tool === "own" && { firstOwner: owner }) });
    return marks.answered.push(mark);
  };
  const clients = [];
  for (let index = 0; index < SESSIONS; index++) {
    const revision = index % 2 ? STATELESS : HANDSHAKE;
    const wire = await dial(server.url, { revision });
    wire.output.setNoDelay();
    clients.push({ wire, owner: `client ${index}`, handle: revision === STATELESS && (await wire.data("open")) });
  }
  const load = clients.flatMap((client) =>
    Array.from({ length: CALLS_IN_FLIGHT }, async () => {
      for (;;)
        if (isOver) return;
        else await callOnce(client);
    }),
  );

  const killed = new Set();
  const kill = async () => {
    // Kills fall on workers that are starting, idle and busy, and the test goes on until it has seen a busy one.
    while (counts.kills < KILLS || marks["execution-unknown"].length === 0 || marks.answered.length === 0) {
      await sleep(below(150));
      const victim = pick([...workersOf(server).filter((pid) => !killed.has(pid)), undefined]);
      if (victim === undefined) continue;
      killed.add(victim);
      try {
        process.kill(victim, pick(["SIGKILL", "SIGTERM"]));
        tally(counts, "kills");
      } catch {
        // The server was first, since the worker was slow to answer a cancellation.
      }
    }
    isOver = true;
  };
  await Promise.all([kill(), ...load]).finally(() => (isOver = true));

  const run = fs.readFileSync(journal, "utf8").trim().split("\n");
  const runOnce = new Set(run);
  expect(run).toHaveLength(runOnce.size);
  expect(marks.answered.filter((mark) => !runOnce.has(mark))).toEqual([]);
  expect(marks["not-executed"].filter((mark) => runOnce.has(mark))).toEqual([]);
  for (const { wire } of clients) {
    const ids = wire.received.map(({ id }) => id);
    expect(ids).toHaveLength(new Set(ids).size);
  }
  // Beside those of the sessions, there is a shared one and a spare.
  await expect.poll(() => workersOf(server).length).toBeLessThanOrEqual(SESSIONS + 2);
  report("worker kills", {
    ...counts,
    ...Object.fromEntries(Object.entries(marks).map(([how, all]) => [how, all.length])),
  });
});
