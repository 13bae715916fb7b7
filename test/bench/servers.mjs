// Start-up, memory and throughput, against other frameworks and a bare floor.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { prepareContenders } from "./contenders.mjs";
import { overHttp, overStdio, portOf } from "./drivers.mjs";
import { interleave, report, timeToExit, withProcess } from "./measure.mjs";

const WARM_UP_MS = 3000;
// A shared machine's speed drifts within seconds, so servers take many short turns.
const TURN_MS = 250;
const TURNS = 41;
const NODE = "node -e 0";

function order(id) {
  const lines = [
    { sku: "A-1", quantity: 2, price: 4.5 },
    { sku: "B-2", quantity: 1, price: id },
  ];
  return {
    id,
    priority: "high",
    gift: false,
    customer: { name: "Shop", address: { city: "Leeds", postcode: "LS1" } },
    lines,
  };
}

function timeToFirstList({ args, revision, tools: count }) {
  const started = performance.now();
  return withProcess(args, async (child) => {
    let arrived;
    // The clock stops at the last byte, before this process parses it.
    child.stdout.on("data", () => (arrived = performance.now()));
    const { tools } = await (await overStdio(child, revision))("tools/list");
    if (tools.length < count) throw new Error(`${args[0]} listed ${tools.length} tools.`);
    return arrived - started;
  });
}

const residentMb = ({ pid }) => Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) / 1024;

const memoryAfterCall = ({ args, revision }) =>
  withProcess(args, async (child) => {
    await callOnce(await overStdio(child, revision), 1);
    return residentMb(child);
  });

const idleMemory = () =>
  withProcess(["-e", 'require("fs").writeSync(1, "."); setInterval(() => {}, 1e6)'], async (child) => {
    await once(child.stdout, "data");
    return residentMb(child);
  });

async function callOnce(send, id) {
  const result = await send("tools/call", { name: "order", arguments: order(id) });
  if (result.structuredContent?.total !== id + 9) throw new Error(`A wrong answer: ${JSON.stringify(result)}`);
}

/** Each sender keeps one call in flight, and every answer is checked. */
async function callsPerSecond(senders, ms) {
  let calls = 0;
  const started = performance.now();
  const loop = async (send) => {
    while (performance.now() - started < ms) await callOnce(send, calls++);
  };
  await Promise.all(senders.map(loop));
  return (calls * 1000) / (performance.now() - started);
}

/** Gives `use` a function that loads the server for a time. */
const onStdio = ({ args, revision }, use) =>
  withProcess(args, async (child) => {
    const senders = Array(64).fill(await overStdio(child, revision));
    return use((ms) => callsPerSecond(senders, ms));
  });

const onHttp = ({ args, revision }, use) =>
  withProcess([...args, "--http", "--port", "0"], async (child) => {
    const port = await portOf(child);
    return use(async (ms) => {
      // A server may close connections that wait for their next turn.
      const senders = await Promise.all(Array.from({ length: 32 }, () => overHttp(port, revision)));
      return callsPerSecond(senders, ms).finally(() => senders.forEach((send) => send.close()));
    });
  });

/** Starts and warms up each server, and then lets them take turns. */
function throughputs([next, ...others], transport, turns = {}) {
  if (!next) return interleave(TURNS, turns);
  const [name, server] = next;
  return transport(server, async (load) => {
    await load(WARM_UP_MS);
    return throughputs(others, transport, { ...turns, [name]: () => load(TURN_MS) });
  });
}

export default async function run() {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "toolwright-bench-"));
  process.on("exit", () => fs.rmSync(scratch, { recursive: true }));
  const { servers: contenders, base } = prepareContenders(scratch);
  const listing = Object.entries(contenders).filter(([, server]) => !server.isHttpOnly);
  const all = Object.entries(contenders).filter(([, server]) => !server.onlyLists);
  const withStdio = all.filter(([, server]) => !server.isHttpOnly);
  const each = (servers, measure) => Object.fromEntries(servers.map(([name, server]) => [name, () => measure(server)]));
  const starts = await interleave(31, {
    [NODE]: () => timeToExit(process.execPath, ["-e", "0"]),
    ...each(listing, timeToFirstList),
  });
  report("Start to first tools/list", "ms", starts, NODE);
  const memory = await interleave(3, { "An idle Node": idleMemory, ...each(withStdio, memoryAfterCall) });
  report("Resident memory after the first call", "MB", memory, "An idle Node");
  report("Calls on stdio, 64 in flight", "calls/s", await throughputs(withStdio, onStdio), base);
  report("Calls on HTTP, 32 connections", "calls/s", await throughputs(all, onHttp), base);
}
