// `generate` on large projects, against only parsing their YAML and compiling their schemas.
import { execFile, execFileSync } from "node:child_process";
import { on } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { writeProject, writeSpecFile } from "./large-project.mjs";
import { ENV, generate, interleave, median, ROOT, report, timeToExit, withProcess } from "./measure.mjs";

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 9);
const TENFOLD_ROUNDS = Math.ceil(ROUNDS / 3);
const BASE = "yaml and Ajv alone, 1,000 tools";
const COLD = "generate, 1,000 tools";
const EDITED = "generate, 1 of 50 files changed";
const UNCHANGED = "generate, nothing changed";
const WATCHED = "--watch, from saving 1 of 50 files";
const SERVED = "dev, from saving it to the new server";
const HANDLER_EDIT = "--watch, from saving a handler";
const OTHER = "generate of BENCH_AGAINST, 1,000 tools";
const OTHER_TENFOLD = "generate of BENCH_AGAINST, 10,000 tools";
const HANDLERS = "The handlers alone";
const TENFOLD = "generate, 10,000 tools";
const COMPILER = "build/generator/cli/main.js";
/** A watcher saves its cache and sets its watches after a build. That is kept out of the next measure. */
const SETTLING_MS = 1500;
const SAMPLING_MS = 50;
const AGAINST = process.env.BENCH_AGAINST && path.resolve(process.env.BENCH_AGAINST);

const node = (...args) => execFileSync(process.execPath, args, { env: ENV, encoding: "utf8" });

/** In kB: a process's memory now, with the peak so far of each of its children. It is 0 but on Linux. */
function memoryWithChildren(pid) {
  const read = (id, field) => Number(field.exec(fs.readFileSync(`/proc/${id}/status`, "utf8"))?.[1] ?? 0);
  try {
    const children = fs.readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [];
    return children.reduce((sum, id) => sum + read(id, /VmHWM:\s*(\d+)/), read(pid, /VmRSS:\s*(\d+)/));
  } catch {
    return 0;
  }
}

/** The time of a Node program, and the most memory that it and the bundler's process held at once. */
async function measureRun(args) {
  const started = performance.now();
  const preload = ["--require", path.join(ROOT, "test/bench/peak-memory.cjs")];
  const running = promisify(execFile)(process.execPath, [...preload, ...args], { env: ENV });
  let peak = 0;
  const sampling = setInterval(() => (peak = Math.max(peak, memoryWithChildren(running.child.pid))), SAMPLING_MS);
  const { stdout } = await running.finally(() => clearInterval(sampling));
  const seconds = (performance.now() - started) / 1000;
  return { seconds, megabytes: Math.max(peak, Number(stdout.split("\n").at(-1))) / 1024 };
}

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

  const peaks = {};
  const time = async (name, program, ...args) => {
    const { seconds, megabytes } = await measureRun([path.resolve(ROOT, program), ...args]);
    (peaks[name] ??= []).push(megabytes);
    return seconds;
  };
  const timeGenerate = async (name, dir, edition, checkout = ROOT) => {
    const seconds = await time(name, path.join(checkout, COMPILER), "generate", "--dir", dir);
    checkServer(dir, edition);
    return seconds;
  };
  const cold = (name, dir, checkout) => () => {
    for (const output of ["generated", "dist", "docs"])
      fs.rmSync(path.join(dir, output), { recursive: true, force: true });
    return timeGenerate(name, dir, 0, checkout);
  };
  let edition = 0;
  const measures = {
    [BASE]: () => time(BASE, "test/bench/peers/parse-and-compile.mjs", path.join(small, "specs"), schemas),
    [COLD]: cold(COLD, small),
    [EDITED]() {
      writeSpecFile(edited, 0, ++edition);
      return timeGenerate(EDITED, edited, edition);
    },
    [UNCHANGED]: () => timeGenerate(UNCHANGED, edited, edition),
    ...(AGAINST && { [OTHER]: cold(OTHER, small, AGAINST) }),
  };
  const growth = {
    [COLD]: measures[COLD],
    [TENFOLD]: cold(TENFOLD, large),
    ...(AGAINST && { [OTHER]: measures[OTHER], [OTHER_TENFOLD]: cold(OTHER_TENFOLD, large, AGAINST) }),
  };
  return { measures, growth, peaks };
}

/** Runs a command that watches a new project. `work` gets measures from an edit to the line that ends its build. */
function withWatcher(dir, command, [stream, lastLine], work) {
  writeProject(dir, 1000);
  return withProcess([path.join(ROOT, COMPILER), ...command, "--dir", dir], async (child) => {
    const lines = on(readline.createInterface(child[stream]), "line");
    const untilBuilt = async () => {
      while (!(await lines.next()).value[0].startsWith(lastLine));
    };
    let edition = 0;
    const timeOf = (edit) => async () => {
      const started = performance.now();
      edit();
      await untilBuilt();
      const seconds = (performance.now() - started) / 1000;
      await setTimeout(SETTLING_MS);
      checkServer(dir, edition);
      return seconds;
    };
    await timeOf(() => {})();
    return work({
      spec: timeOf(() => writeSpecFile(dir, 0, ++edition)),
      handler: timeOf(() => fs.appendFileSync(path.join(dir, "handlers/order-1.ts"), "void Date.now();\n")),
    });
  });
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

function reportTargets(times, tenfold, memory) {
  const rows = [
    ["--watch after an edit, of a cold run", times[WATCHED] / times[COLD], 0.1],
    ["dev after an edit, of a cold run", times[SERVED] / times[COLD], 0.1],
    ["generate after an edit, of a cold run", times[EDITED] / times[COLD], 0.3],
    ["A cold run, of the baseline", times[COLD] / times[BASE], 1],
    ["10,000 tools, of 1,000", tenfold[TENFOLD] / tenfold[COLD], AGAINST && tenfold[OTHER_TENFOLD] / tenfold[OTHER]],
    ["10,000 tools, in GB", memory[TENFOLD] / 1024, 1.5],
  ];
  console.log("\nTargets");
  for (const [name, value, most] of rows) {
    const verdict = most
      ? `${value <= most ? "within" : "over"} ${most.toFixed(2)}`
      : "no BENCH_AGAINST to compare with";
    console.log(`  ${name.padEnd(42)}${value.toFixed(2).padStart(9)}   ${verdict}`);
  }
}

export default async function run() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "toolwright-bench-"));
  try {
    const { measures, growth, peaks } = setUp(folder);
    const times = await withWatcher(
      path.join(folder, "watched"),
      ["generate", "--watch"],
      ["stdout", "Generated"],
      (watched) =>
        withWatcher(path.join(folder, "served"), ["dev"], ["stderr", "Serving the new"], (served) =>
          interleave(ROUNDS, {
            ...measures,
            [WATCHED]: watched.spec,
            [SERVED]: served.spec,
            [HANDLER_EDIT]: watched.handler,
          }),
        ),
    );
    report("The compiler", "s", times, COLD);
    report("tsc, 1,000 tools", "s", await interleave(ROUNDS, typeChecks(path.join(folder, "edited"))), HANDLERS);
    const tenfold = await interleave(TENFOLD_ROUNDS, growth);
    report("Ten times the tools: time", "s", tenfold, COLD);
    const memory = Object.fromEntries(Object.keys(growth).map((name) => [name, median(peaks[name])]));
    report("Ten times the tools: peak memory", "MB", memory, COLD);
    reportTargets(times, tenfold, memory);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
