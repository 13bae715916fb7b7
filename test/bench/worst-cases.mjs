// What the worst value of each keyword costs, beside the same message to a tool that checks nothing.
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import { callOf, SECRET, toolOf, WORST_CASES, worstCaseProject } from "../stress/worst-cases.mjs";
import { generate, interleave, withProcess } from "./measure.mjs";

const SIZES = [400_000, 4_000_000];
const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 3);

export default async function worstCases() {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), "toolwright-worst-"));
  try {
    fs.mkdirSync(path.join(dir, "specs"));
    for (const [name, text] of Object.entries(worstCaseProject())) fs.writeFileSync(path.join(dir, name), text);
    const args = ["--max-old-space-size=256", generate(dir), "--workspace", dir];
    console.log("\nWorst cases: ms, and times the same message unchecked, at 0.4 MB and at 4 MB");
    for (const name of Object.keys(WORST_CASES).filter((each) => each.includes(process.env.BENCH_ONLY ?? ""))) {
      const cells = await withProcess(args, (child) => measure(child, name), { WORST_KEY: SECRET });
      console.log(`  ${name.padEnd(42)}${cells.join("")}`);
    }
  } finally {
    fs.rmSync(dir, { recursive: true });
  }
}

async function measure(child, name) {
  const { text, isValid, isEchoed } = WORST_CASES[name];
  const lines = readline.createInterface(child.stdout);
  const timeOf = async (message, passes) => {
    const started = performance.now();
    child.stdin.write(message);
    const [line] = await once(lines, "line");
    const ms = performance.now() - started;
    const { result } = JSON.parse(line);
    const code = result?._meta?.["toolwright/error"]?.code;
    if (
      !result ||
      Boolean(result.isError) === passes ||
      (!passes && !/invalid-arguments|bad-path|too-large/.test(code))
    )
      throw new Error(`${name}: ${line.slice(0, 300)}`);
    return ms;
  };
  const cells = [];
  for (const size of SIZES) {
    const value = text(size);
    // With no secret in it, a reply is not masked.
    const plain = callOf(isEchoed ? "echo" : "parse", isEchoed ? value.replaceAll("a-", "b-") : value);
    const own = callOf(toolOf(name), value);
    const ms = await interleave(ROUNDS, { plain: () => timeOf(plain, true), own: () => timeOf(own, isValid) });
    cells.push(`${ms.own.toFixed(0).padStart(8)} ms${(ms.own / ms.plain).toFixed(1).padStart(7)} x`);
  }
  return cells;
}
