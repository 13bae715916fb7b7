import { once } from "node:events";
import { expect, test } from "vitest";
import { isRunning } from "../support/processes.js";
import { connect, HANDSHAKE, HttpWire, STATELESS, StreamWire } from "../support/wire.js";
import {
  ALL_CAPABILITIES,
  callOf,
  descriptorsOf,
  HAS_PROC,
  MIB,
  post,
  socketTo,
  stateless,
  useStressProject,
  workersOf,
} from "./project.js";
import { heapCap, inParallel, PATIENT, report, sized } from "./scale.js";

const project = useStressProject();
/** Compiled code and pools of buffers grow by this much. At full size it is 3 bytes a call, or 300 a session. */
const SLACK = sized(1.5, 3) * MIB;

async function start(transport, args, revision = STATELESS) {
  const wire = await connect(project.server, { transport, args, revision, env: heapCap(128) });
  wire.output?.setNoDelay?.();
  // Neither the audit log nor the replies are kept.
  wire.server.child.stderr.removeAllListeners("data").resume();
  wire.received = { push() {} };
  return wire;
}

const CALLS = [
  ["echo", { text: "plain" }],
  ["echo", { text: 5 }],
  ["echo", { txet: "refused" }],
  ["flood", { bytes: 100 }],
];

const STREAMS = [
  ["stdio", HANDSHAKE],
  ["tcp", STATELESS],
].slice(0, sized(1, 2));

test.for(STREAMS)("calls on %s under %s leave memory flat", PATIENT, async ([transport, revision]) => {
  const count = sized(5000, 1_000_000);
  const wire = await start(transport, [], revision);
  const round = (calls) => inParallel(calls, 64, (index) => wire.call(...CALLS[index % CALLS.length]));
  await round(sized(2000, 20_000));
  const before = await wire.data("usage");
  await round(count);
  const after = await wire.data("usage");
  report(`${count} calls on ${transport}, in KiB`, {
    before: before.held >> 10,
    after: after.held >> 10,
    rss: after.rss >> 10,
  });
  expect(after.held - before.held).toBeLessThan(SLACK);
});

test("calls on HTTP leave memory flat", PATIENT, async () => {
  const wire = await start("http", []);
  const count = sized(2000, 1_000_000);
  const requests = CALLS.map(([name, args]) => post(...stateless(callOf(name, args))));
  const round = (calls) =>
    inParallel(32, 32, async () => {
      const socket = await socketTo(wire.server);
      for (let index = 0; index < calls / 32; index++) {
        socket.write(requests[index % requests.length]);
        const [reply] = await once(socket, "data");
        if (!reply.includes('"result"')) throw new Error(String(reply));
      }
      socket.destroy();
    });
  await round(sized(1000, 20_000));
  const before = await wire.data("usage");
  await round(count);
  const after = await wire.data("usage");
  report(`${count} calls on HTTP, in KiB`, {
    before: before.held >> 10,
    after: after.held >> 10,
    rss: after.rss >> 10,
  });
  expect(after.held - before.held).toBeLessThan(SLACK);
});

const NOTE = { owner: "someone", mark: "once" };
const asker = { capabilities: ALL_CAPABILITIES, answer: () => new Promise(() => {}) };

/** Each way to open something and walk away from it. Some take a worker too. A session may expire at any step. */
const ABANDONERS = {
  async "HTTP sessions"({ server }, hasWorker, index) {
    const wire = new HttpWire(server.url, asker);
    const expiry = new Promise((resolve) => (wire.received = { push: ({ id, error }) => error && !id && resolve() }));
    const use = async () => {
      await (await wire.open()).call("keep");
      if (hasWorker) await wire.call("own", NOTE);
      if (index % 4 === 0) await wire.openStream();
      if (index % 4 === 1) await wire.request("resources/subscribe", { uri: "stress://page/a" });
      if (index % 4 === 2) await untilAsked(wire);
    };
    await Promise.race([use(), expiry]);
    wire.close();
  },
  async handles(wire, hasWorker) {
    const handle = await wire.data("open");
    await wire.call("keep", handle);
    if (hasWorker) await wire.call("own", { ...NOTE, ...handle });
  },
  async "TCP connections"({ server }, hasWorker, index) {
    const socket = await socketTo(server, { isKept: false });
    const wire = await new StreamWire(socket, socket, asker).open();
    await wire.call("keep");
    // This one leaves while its worker starts.
    if (hasWorker) void wire.send("tools/call", { name: "own", arguments: NOTE });
    if (index % 4 === 2) await untilAsked(wire);
    if (index % 3 === 0) socket.resetAndDestroy();
    else socket.end(index % 3 === 1 ? '{"half":' : "");
  },
  async tasks(wire, _hasWorker, index) {
    wire.capabilities = ALL_CAPABILITIES;
    const { taskId } = await wire.call("job", index % 2 ? { ms: 0 } : {});
    if (index % 2 === 0) await wire.request("tasks/cancel", { taskId });
  },
};

function untilAsked(wire) {
  return new Promise((resolve) => {
    wire.answer = () => new Promise(() => resolve());
    void wire.send("tools/call", { name: "question" });
  });
}

test.runIf(HAS_PROC).for(Object.keys(ABANDONERS))("abandoned %s leave nothing behind", PATIENT, async (kind) => {
  const args = ["--session-idle", "1", "--task-ttl", "1", "--max-sessions", "20000"];
  const wire = await start(kind === "HTTP sessions" ? "http" : "tcp", args);
  const { server } = wire;
  const count = sized(60, 10_000);
  const seen = new Set();
  const round = async (sessions) => {
    await inParallel(sessions, 8, (index) => ABANDONERS[kind](wire, index % sized(60, 100) === 0, index));
    for (const pid of workersOf(server)) seen.add(pid);
    // Only the spare stays.
    await expect.poll(async () => [(await wire.data("usage")).kept, workersOf(server).length]).toEqual([0, 1]);
  };
  await round(sized(20, 1000));
  const before = { ...(await wire.data("usage")), descriptors: descriptorsOf(server) };
  await round(count);
  await expect.poll(() => descriptorsOf(server)).toBeLessThanOrEqual(before.descriptors);
  await expect.poll(async () => (await wire.data("usage")).held - before.held).toBeLessThan(SLACK);
  const after = await wire.data("usage");
  expect(after.jobs).toBe(0);
  expect(after.begun).toBeGreaterThan(before.begun);
  report(`${count} abandoned ${kind}`, {
    KiB: [before.held >> 10, after.held >> 10],
    descriptors: [before.descriptors, descriptorsOf(server)],
  });
  await server.close();
  await expect.poll(() => [...seen].filter(isRunning)).toEqual([]);
});
