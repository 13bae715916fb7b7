// `generate` on large projects, against only parsing their YAML and compiling their schemas.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { writeProject, writeSpecFile } from "./large-project.mjs";
import { ENV, generate, interleave, median, ROOT, report, timeToExit } from "./measure.mjs";

const ROUNDS = 9;
const TENFOLD_ROUNDS = 3;
const BASE = "yaml and Ajv alone, 1,000 tools";
const COLD = "generate, 1,000 tools";
const EDITED = "generate, 1 of 50 files changed";
const HANDLERS = "The handlers alone";
const TENFOLD = "generate, 10,000 tools";

const node = (...args) => execFileSync(process.execPath, args, { env: ENV, encoding: "utf8" });

/** Fails unless the server takes the longest name that this edition of a tool allows. */
function checkServer(dir, edition) {
  const customer = { name: "n".repeat(100 + edition), address: { city: "Leeds", code0: "LS1" } };
  const flags = { id0: 1, priority: "low", customer, lines: [{ sku0: "A", quantity: 2, price: 21 }] };
  const args = Object.entries(flags).map(
    ([name, value]) => `--${name}=${typeof value === "object" ? JSON.stringify(value) : value}`,
  );
  const answer = node(path.join(dir, "dist/server.js"), "order-0", ...args);
  if (!answer.includes("42")) throw new Error(`A wrong answer: ${answer}`);
}

function setUp(folder) {
  const [small, edited, large] = Object.entries({ small: 1000, edited: 1000, large: 10_000 }).map(([name, tools]) => {
    writeProject(path.join(folder, name), tools);
    return path.join(folder, name);
  });
  generate(edited);
  const { tools } = JSON.parse(fs.readFileSync(path.join(edited, "generated/catalog.json"), "utf8"));
  const schemas = path.join(folder, "schemas.json");
  fs.writeFileSync(schemas, JSON.stringify(tools.flatMap((tool) => [tool.inputSchema, tool.outputSchema])));

  const peaks = { [BASE]: [], [COLD]: [], [EDITED]: [], [TENFOLD]: [] };
  const time = (name, program, ...args) => {
    const started = performance.now();
    const output = node("--require", path.join(ROOT, "test/bench/peak-memory.cjs"), path.join(ROOT, program), ...args);
    peaks[name].push(Number(output.split("\n").at(-1)) / 1024);
    return (performance.now() - started) / 1000;
  };
  const timeGenerate = (name, dir, edition) => {
    const seconds = time(name, "build/generator/cli/main.js", "generate", "--dir", dir);
    checkServer(dir, edition);
    return seconds;
  };
  const cold = (name, dir) => () => {
    for (const output of ["generated", "dist", "docs"])
      fs.rmSync(path.join(dir, output), { recursive: true, force: true });
    return timeGenerate(name, dir, 0);
  };
  let edition = 0;
  const measures = {
    [BASE]: () => time(BASE, "test/bench/peers/parse-and-compile.mjs", path.join(small, "specs"), schemas),
    [COLD]: cold(COLD, small),
    [EDITED]() {
      writeSpecFile(edited, 0, ++edition);
      return timeGenerate(EDITED, edited, edition);
    },
    [TENFOLD]: cold(TENFOLD, large),
  };
  return { measures, peaks };
}

/** `tsc` on a project's handlers, with and without a program that imports the server. */
function typeChecks(dir) {
  fs.mkdirSync(path.join(dir, "node_modules/@types"), { recursive: true });
  fs.symlinkSync(ROOT, path.join(dir, "node_modules/toolwright"), "junction");
  fs.symlinkSync(path.join(ROOT, "node_modules/@types/node"), path.join(dir, "node_modules/@types/node"), "junction");
  fs.writeFileSync(path.join(dir, "package.json"), '{ "type": "module" }');
  fs.writeFileSync(path.join(dir, "main.ts"), 'export { createServer } from "./generated/server.js";');
  const compilerOptions = { strict: true, module: "nodenext", types: ["node"], skipLibCheck: true, noEmit: true };
  const timeOf = (...include) => {
    const config = path.join(dir, `tsconfig.${include.length}.json`);
    fs.writeFileSync(config, JSON.stringify({ compilerOptions, include }));
    const args = [path.join(ROOT, "node_modules/typescript/bin/tsc"), "--project", config];
    return async () => (await timeToExit(process.execPath, args)) / 1000;
  };
  return { [HANDLERS]: timeOf("handlers"), "With generated/server.ts": timeOf("handlers", "main.ts") };
}

export default async function run() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "toolwright-bench-"));
  try {
    const { measures, peaks } = setUp(folder);
    const { [TENFOLD]: tenfold, ...others } = measures;
    report("The compiler, each run a fresh process", "s", await interleave(ROUNDS, others), BASE);
    report("tsc, 1,000 tools", "s", await interleave(ROUNDS, typeChecks(path.join(folder, "edited"))), HANDLERS);
    const times = await interleave(TENFOLD_ROUNDS, { [COLD]: measures[COLD], [TENFOLD]: tenfold });
    report("Ten times the tools: time", "s", times, COLD);
    report(
      "Ten times the tools: peak memory",
      "MB",
      { [COLD]: median(peaks[COLD]), [TENFOLD]: median(peaks[TENFOLD]) },
      COLD,
    );
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
