// The live Lisp tools: the wait for the first answer, and the cost of the hop to a worker.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { overStdio } from "./drivers.mjs";
import { BUNDLED_SERVER, generate, interleave, ROOT, report, timeToExit, withProcess } from "./measure.mjs";

const REVISION = "2025-11-25";
const CALLS_PER_ROUND = 1000;
const BARE_SBCL = ["--no-sysinit", "--no-userinit", "--non-interactive", "--eval", "(require :asdf)"];

async function call(send, name, args, isRight) {
  const result = await send("tools/call", { name, arguments: args });
  if (!isRight(result.structuredContent ?? {})) throw new Error(`A wrong answer: ${JSON.stringify(result)}`);
}

const add = (send, more) => call(send, "repl-eval", { code: "(+ 1 2)", ...more }, ({ value }) => value === "3");

async function microsecondsPerCall(makeCall) {
  const started = performance.now();
  for (let calls = 0; calls < CALLS_PER_ROUND; calls++) await makeCall();
  return ((performance.now() - started) * 1000) / CALLS_PER_ROUND;
}

async function measure(withServer) {
  const timeToFirstAnswer = () => {
    const started = performance.now();
    return withServer(async (send) => {
      await add(send);
      return performance.now() - started;
    });
  };
  report("Lisp: first answer, with an empty cache", "ms", { toolwright: await timeToFirstAnswer() }, "toolwright");

  const starts = await interleave(15, {
    "node -e 0": () => timeToExit(process.execPath, ["-e", "0"]),
    "sbcl, requiring ASDF": () => timeToExit("sbcl", BARE_SBCL),
    toolwright: timeToFirstAnswer,
  });
  const sum = starts["node -e 0"] + starts["sbcl, requiring ASDF"];
  report(
    "Lisp: start to first repl-eval answer",
    "ms",
    { ...starts, "node and sbcl together": sum },
    "node and sbcl together",
  );

  const base = "a sum in an in-process tool";
  const compare = (plain, send) =>
    interleave(11, {
      [base]: () => microsecondsPerCall(() => call(plain, "add", { a: 1, b: 2 }, ({ sum }) => sum === 3)),
      "(+ 1 2)": () => microsecondsPerCall(() => add(send)),
      "(+ 1 2) with timeout_seconds": () => microsecondsPerCall(() => add(send, { timeout_seconds: 5 })),
    });
  const trips = await withProcess([generate(path.join(ROOT, "test/bench/project"))], async (child) => {
    const plain = await overStdio(child, REVISION);
    return withServer((send) => compare(plain, send));
  });
  report("Lisp: round trip, one call at a time", "µs", trips, base);
}

export default async function run() {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), "toolwright-bench-"));
  const env = { HOME: home, XDG_CACHE_HOME: home, MCP_PROJECT_ROOT: home };
  try {
    await measure((work) =>
      withProcess([BUNDLED_SERVER], async (child) => work(await overStdio(child, REVISION)), env),
    );
  } finally {
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }
}
