// How long one caller's calls take while another holds all that it may, and goes on asking for more.
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { overHttp, portOf, STATELESS } from "./drivers.mjs";
import { generate, median, report, ROOT, withProcess } from "./measure.mjs";

const SECONDS = 3;
const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 3);

export default async function fairness() {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), "toolwright-fairness-"));
  try {
    fs.cpSync(path.join(ROOT, "test/fixtures/load"), dir, { recursive: true });
    const args = [generate(dir), "--http", "--port", "0"];
    const rounds = [];
    for (let round = 0; round < ROUNDS; round++) rounds.push(await withProcess(args, measure));
    const figures = Object.keys(rounds[0]).map((name) => [name, median(rounds.map((each) => each[name]))]);
    report("The slowest 1% of another caller's calls", "ms", Object.fromEntries(figures), "Alone");
  } finally {
    fs.rmSync(dir, { recursive: true });
  }
}

async function measure(child) {
  const port = await portOf(child);
  const slowest = async (seconds = SECONDS) => {
    // The server closes a connection that has been idle.
    const send = await overHttp(port, STATELESS);
    const times = [];
    for (const end = performance.now() + seconds * 1000; performance.now() < end; ) {
      const began = performance.now();
      const { content } = await send("tools/call", { name: "quick" });
      if (content?.[0].text !== "ok") throw new Error("The other caller was refused.");
      times.push(performance.now() - began);
      // At a steady pace, so that a long stall is not outnumbered by quick calls.
      await sleep(2);
    }
    send.close();
    return times.toSorted((a, b) => a - b)[Math.floor(times.length * 0.99)];
  };
  // A server that is still compiling its code would make the usual time look long.
  const warming = await overHttp(port, STATELESS);
  await warming("tools/call", { name: "sleep", arguments: { seconds: 0 } });
  for (let i = 0; i < 20_000; i++) await warming("tools/call", { name: "quick" });
  warming.close();
  await slowest();
  const figures = { Alone: await slowest() };
  const hog = new Worker(new URL(import.meta.url), { workerData: port });
  const after = async (step) => (hog.postMessage(step), once(hog, "message"));
  try {
    await after("programs");
    figures["While 300 programs start"] = await slowest(1);
    await after("fill");
    figures["Beside a caller at every limit"] = await slowest();
    await after("insist");
    figures["The same, refused 500 times a second"] = await slowest();
  } finally {
    await hog.terminate();
  }
  return figures;
}

if (!isMainThread) {
  const port = workerData;
  const call = async (name, input, capabilities = {}) => {
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": STATELESS,
      "io.modelcontextprotocol/clientCapabilities": capabilities,
    };
    const headers = {
      "content-type": "application/json",
      "mcp-protocol-version": STATELESS,
      "mcp-method": "tools/call",
      "mcp-name": name,
      "x-caller": "hog",
    };
    const body = JSON.stringify({
      jsonrpc: "2.0",
      id: 1,
      method: "tools/call",
      params: { name, arguments: input, _meta },
    });
    return (await fetch(`http://127.0.0.1:${port}/mcp`, { method: "POST", headers, body })).text();
  };
  const until = async (flag, ...request) => {
    for (let reply = ""; !reply.includes(flag); )
      reply = await Promise.race([call(...request).catch(() => ""), sleep(10, "")]);
  };
  const tasks = { extensions: { "io.modelcontextprotocol/tasks": {} } };
  const steps = {
    async programs() {
      for (let i = 0; i < 300; i++) call("sleep", { seconds: 45 }).catch(() => {});
    },
    async fill() {
      await until("--max-sessions", "open", {});
      await until("--max-tasks", "wait", {}, tasks);
      await until("--max-processes", "sleep", { seconds: 45 });
      await until("--max-requests", "wait", {});
      for (let i = 0; i < 8192; i++)
        await once(
          net.connect(port, "127.0.0.1").on("error", () => {}),
          "connect",
        );
    },
    async insist() {
      setInterval(() => void call("quick", {}).catch(() => {}), 2);
    },
  };
  parentPort.on("message", (step) => steps[step]().then(() => parentPort.postMessage("done")));
}
