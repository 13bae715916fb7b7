// A `chrome_evaluate` round trip, against the same expression sent straight to the same tab.
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { WebSocket } from "ws";
import { startChrome } from "../toolkits/browser/users-chrome.mjs";
import { overStdio, STATELESS } from "./drivers.mjs";
import { BUNDLED_SERVER, interleave, report, withProcess } from "./measure.mjs";

const BASE = "Runtime.evaluate on an open socket";
const WARM_UP_ROUNDS = 2000;
const ROUNDS = 3001;
const EXPRESSIONS = { "a number": ["6 * 7", "42"], "an object": ["({ list: [6 * 7] })", '{"list":[42]}'] };

/** Every answer is checked. */
function timed(evaluate, [expression, expected]) {
  return async () => {
    const started = performance.now();
    const answer = await evaluate(expression);
    const elapsed = performance.now() - started;
    if (answer !== expected) throw new Error(`A wrong answer: ${answer}`);
    return elapsed;
  };
}

async function compare(chrome, server) {
  const send = await overStdio(server, STATELESS);
  const targetId = (await send("tools/call", { name: "chrome_new_tab", arguments: {} })).structuredContent.id;
  const socket = new WebSocket(`ws://127.0.0.1:${chrome.port}/devtools/page/${targetId}`, { perMessageDeflate: false });
  await once(socket, "open");
  let id = 0;
  const bare = async (expression) => {
    const params = { expression, awaitPromise: true, returnByValue: true };
    socket.send(JSON.stringify({ id: ++id, method: "Runtime.evaluate", params }));
    return JSON.stringify(JSON.parse((await once(socket, "message"))[0]).result.result.value);
  };
  const byTool = async (expression) =>
    (await send("tools/call", { name: "chrome_evaluate", arguments: { targetId, expression } })).content[0].text;
  for (const [name, sample] of Object.entries(EXPRESSIONS)) {
    const measures = { [BASE]: timed(bare, sample), chrome_evaluate: timed(byTool, sample) };
    await interleave(WARM_UP_ROUNDS, measures);
    report(`Evaluating ${name} in Chromium`, "ms", await interleave(ROUNDS, measures), BASE);
  }
  socket.terminate();
}

export default async function run() {
  const profile = fs.mkdtempSync(path.join(os.tmpdir(), "toolwright-bench-"));
  const chrome = await startChrome(profile);
  try {
    await withProcess([BUNDLED_SERVER, "--groups", "chrome", "--cdp", chrome.url], (server) => compare(chrome, server));
  } finally {
    await chrome.close();
    fs.rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  }
}
