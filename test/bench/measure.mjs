// What every section of the benchmark shares.
import { execSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import url from "node:url";

export const ROOT = path.resolve(url.fileURLToPath(import.meta.url), "../../..");
export const BUNDLED_SERVER = path.join(ROOT, "dist/server.js");

/** Extra certificates add about 140 ms to the start of every Node process, which would flatter each ratio. */
export const ENV = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };

/** `checkout` has the compiler, already built. */
export function generate(projectDir, checkout = ROOT) {
  const { status, stderr } = spawnSync(process.execPath, [
    path.join(checkout, "build/generator/cli/main.js"),
    "generate",
    "--dir",
    projectDir,
  ]);
  if (status !== 0) throw new Error(String(stderr));
  return path.join(projectDir, "dist/server.js");
}

/** Installs the packages of one of the benchmark's folders, at the first run. */
export function installIn(folder) {
  if (!fs.existsSync(path.join(folder, "node_modules")))
    execSync("npm install --ignore-scripts --no-package-lock --no-audit --no-fund", {
      cwd: folder,
      stdio: ["ignore", 2, 2],
    });
}

/** Runs `work` with a process, and then ends the process. */
export async function withProcess(args, work, env = {}, program = process.execPath) {
  const child = spawn(program, args, { env: { ...ENV, ...env } });
  const closed = once(child, "close");
  let stderr = "";
  child.stderr.setEncoding("latin1").on("data", (text) => (stderr = (stderr + text).slice(-2000)));
  child.stdin.on("error", () => {});
  try {
    return await Promise.race([
      work(child),
      closed.then(() => Promise.reject(new Error(`${args[0]} ended early: ${stderr}`))),
    ]);
  } finally {
    child.kill();
    // One that is stuck in a loop takes no signal.
    const timer = setTimeout(() => child.kill("SIGKILL"), 10_000);
    await closed;
    clearTimeout(timer);
  }
}

export async function timeToExit(program, args) {
  const started = performance.now();
  const [status] = await once(spawn(program, args, { env: ENV, stdio: "ignore" }), "exit");
  if (status !== 0) throw new Error(`${program} ended with ${status}.`);
  return performance.now() - started;
}

export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** Takes each measure once a round, so that a noisy moment hits all alike. Gives each one's median. */
export async function interleave(rounds, measures) {
  const samples = Object.keys(measures).map((name) => ({ name, values: [] }));
  for (let round = 0; round < rounds; round++) {
    for (const { name, values } of round % 2 ? samples.toReversed() : samples) values.push(await measures[name]());
  }
  return Object.fromEntries(samples.map(({ name, values }) => [name, median(values)]));
}

/** Prints figures, each with its ratio to `base`. */
export function report(title, unit, figures, base) {
  console.log(`\n${title}`);
  for (const [name, value] of Object.entries(figures)) {
    const shown = value.toLocaleString("en", { maximumSignificantDigits: 3 });
    console.log(
      `  ${name.padEnd(42)}${shown.padStart(9)} ${unit.padEnd(8)}${(value / figures[base]).toFixed(2).padStart(7)} x`,
    );
  }
}
