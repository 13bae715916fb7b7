// Start-up, memory and throughput, against other frameworks and a bare floor.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { prepareContenders } from "./contenders.mjs";
import { overStdio } from "./drivers.mjs";
import { onHttp, onStdio, throughputs } from "./load.mjs";
import { interleave, report, timeToExit, withProcess } from "./measure.mjs";

const LOAD = { call: callOnce, warmUpMs: 3000, turns: 41 };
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

const withServer = ({ program, args, stdioArgs = [] }, work) => withProcess([...args, ...stdioArgs], work, {}, program);

function timeToFirstList(server) {
  const { args, revision, tools: count } = server;
  const started = performance.now();
  return withServer(server, async (child) => {
    let arrived;
    // The clock stops at the last byte, before this process parses it.
    child.stdout.on("data", () => (arrived = performance.now()));
    const { tools } = await (await overStdio(child, revision))("tools/list");
    if (tools.length < count) throw new Error(`${args[0]} listed ${tools.length} tools.`);
    return arrived - started;
  });
}

const residentMb = ({ pid }) => Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) / 1024;

const memoryAfterCall = (server) =>
  withServer(server, async (child) => {
    await (server.call ?? callOnce)(await overStdio(child, server.revision), 1);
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

export default async function run() {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "toolwright-bench-"));
  process.on("exit", () => fs.rmSync(scratch, { recursive: true }));
  const { servers: contenders, base } = await prepareContenders(scratch);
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
  report("Calls on stdio, 64 in flight", "calls/s", await throughputs(withStdio, onStdio, LOAD), base);
  report("Calls on HTTP, 32 connections", "calls/s", await throughputs(all, onHttp, LOAD), base);
}
