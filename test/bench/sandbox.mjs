// What confinement adds to a command, and to a call on a warm worker.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { overStdio } from "./drivers.mjs";
import { generate, interleave, report, withProcess } from "./measure.mjs";

const FILES = {
  "specs/tools.yaml": `
workers:
  echo: { command: [node, ./echo.mjs] }
tools:
  look: { description: Print., hints: [read-only], command: [echo, one] }
  change: { description: Print., hints: [additive], command: [echo, one] }
  ask: { description: Answer., hints: [additive], worker: echo }`,
  "specs/echo.mjs": `import readline from "node:readline";
readline.createInterface({ input: process.stdin }).on("line", (line) =>
  console.log(JSON.stringify({ id: JSON.parse(line).id, result: "one" })));`,
};

async function timeCalls(send, name, calls) {
  const started = performance.now();
  for (let made = 0; made < calls; made++) {
    const result = await send("tools/call", { name, arguments: {} });
    if (result.content?.[0].text.trim() !== "one") throw new Error(`A wrong answer: ${JSON.stringify(result)}`);
  }
  return (performance.now() - started) / calls;
}

async function compare(plain, confined) {
  const both = (rounds, name, calls, scale) =>
    interleave(rounds, {
      unconfined: async () => (await timeCalls(plain, name, calls)) * scale,
      confined: async () => (await timeCalls(confined, name, calls)) * scale,
    });
  for (const [name, title] of [
    ["look", "a read-only command"],
    ["change", "a command that may write, in a git repository"],
  ]) {
    const times = await both(61, name, 1, 1);
    report(`Sandbox: ${title}`, "ms", { ...times, added: times.confined - times.unconfined }, "unconfined");
  }
  report("Sandbox: a call on a warm worker", "µs", await both(41, "ask", 200, 1000), "unconfined");
}

export default async function run() {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "toolwright-bench-")));
  const [project, root] = [path.join(folder, "project"), path.join(folder, "root")];
  try {
    fs.mkdirSync(path.join(project, "specs"), { recursive: true });
    for (const [name, text] of Object.entries(FILES)) fs.writeFileSync(path.join(project, name), text);
    execFileSync("git", ["init", "-q", root]);
    const server = [generate(project), "--workspace", root];
    const env = { HOME: path.join(folder, "home") };
    const withServer = (args, work) =>
      withProcess(args, async (child) => work(await overStdio(child, "2025-11-25")), env);
    await withServer(server, (plain) => withServer([...server, "--sandbox"], (confined) => compare(plain, confined)));
  } finally {
    fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
