// Start-up and throughput, against both official SDKs.
import path from "node:path";
import { overHttp, overStdio, portOf, STATELESS } from "./drivers.mjs";
import { generate, interleave, ROOT, report, timeToExit, withProcess } from "./measure.mjs";

const WARM_UP_MS = 1500;
const MEASURED_MS = 2000;
const BASE = "@modelcontextprotocol/server";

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

function timeToFirstList({ program, revision }) {
  const started = performance.now();
  return withProcess([program], async (child) => {
    const { tools } = await (await overStdio(child, revision))("tools/list");
    if (tools.length !== 2) throw new Error(`${program} listed ${tools.length} tools.`);
    return performance.now() - started;
  });
}

/** Each sender keeps one call in flight, and every answer is checked. */
async function callsPerSecond(senders) {
  let calls = 0;
  const runFor = async (ms) => {
    const [started, before] = [performance.now(), calls];
    const loop = async (send) => {
      while (performance.now() - started < ms) {
        const id = calls++;
        const result = await send("tools/call", { name: "order", arguments: order(id) });
        if (result.structuredContent?.total !== id + 9) throw new Error(`A wrong answer: ${JSON.stringify(result)}`);
      }
    };
    await Promise.all(senders.map(loop));
    return ((calls - before) * 1000) / (performance.now() - started);
  };
  await runFor(WARM_UP_MS);
  return runFor(MEASURED_MS);
}

const onStdio = ({ program, revision }) =>
  withProcess([program], async (child) => callsPerSecond(Array(64).fill(await overStdio(child, revision))));

const onHttp = ({ program, revision }) =>
  withProcess([program, "--http", "--port", "0"], async (child) => {
    const port = await portOf(child);
    return callsPerSecond(await Promise.all(Array.from({ length: 32 }, () => overHttp(port, revision))));
  });

export default async function run() {
  const here = path.join(ROOT, "test/bench");
  const servers = {
    toolwright: { program: generate(path.join(here, "project")), revision: STATELESS },
    [BASE]: { program: path.join(here, "peers/sdk-2.mjs"), revision: STATELESS },
    "@modelcontextprotocol/sdk": { program: path.join(here, "peers/sdk-1.mjs"), revision: "2025-06-18" },
  };
  const each = (measure) =>
    Object.fromEntries(Object.entries(servers).map(([name, server]) => [name, () => measure(server)]));
  const starts = await interleave(21, {
    "node -e 0": () => timeToExit(process.execPath, ["-e", "0"]),
    ...each(timeToFirstList),
  });
  report("Start to first tools/list", "ms", starts, "node -e 0");
  report("Calls on stdio, 64 in flight", "calls/s", await interleave(3, each(onStdio)), BASE);
  report("Calls on HTTP, 32 connections", "calls/s", await interleave(3, each(onHttp)), BASE);
}
