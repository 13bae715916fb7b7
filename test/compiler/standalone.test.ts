// Code that runs in another thread, process or page works however the server is run.
import fs from "node:fs";
import path from "node:path";
import { build as bundle } from "esbuild";
import { beforeAll, describe, expect, test } from "vitest";
import { check, checkFresh, generate } from "../../generator/compile.js";
import { build, install, makeFolder, ROOT, typeErrors, writeFiles } from "../support/project.js";
import { connect, errorCodeOf, textOf } from "../support/wire.js";

const tool = (name, more = "") => `  ${name}: { description: A tool., hints: [read-only], ${more} }`;
const PROJECT = {
  "package.json": '{ "type": "module" }',
  "tsconfig.json": '{ "compilerOptions": { "strict": true } }',
  "specs/a.yaml": [
    "include: [{ from: toolwright/lisp, tools: [clgrep-search] }]\ntools:",
    tool("thread"),
    tool("page"),
    tool("apart", "isolate: { memory: 64 }, input: { grow?: boolean }"),
    tool("orphan"),
  ].join("\n"),
  "handlers/twice.ts": "export const twice = (n: number): number => n * 2;",
  "handlers/double.standalone.ts": `import { parentPort, workerData } from "node:worker_threads";
import { twice } from "./twice.js";
parentPort!.postMessage(twice(workerData));`,
  "handlers/thread.ts": `import { once } from "node:events";
import { Worker } from "node:worker_threads";
import doubleFile from "../generated/standalone/double.mjs";
export default async () => (await once(new Worker(await doubleFile(), { workerData: 21 }), "message"))[0];`,
  "handlers/sums.in-page.ts": `import { twice } from "./twice.js";
export function total(numbers: number[]): number {
  const add = (a: number, b: number): number => a + b;
  return twice(numbers.reduce(add));
}`,
  "handlers/page.ts": `import vm from "node:vm";
import sums from "../generated/standalone/sums.mjs";
export default () => vm.runInNewContext("(" + sums.total + ")([1, 2])");`,
  "handlers/apart.ts": `export default ({ grow }: { grow?: boolean }) => {
  const kept = [];
  while (grow) kept.push(Buffer.alloc(8e6, 1));
  return process.ppid;
};`,
  "handlers/orphan.ts": `export default async (_: object, ctx: any) =>
  (await ctx.spawn([process.execPath, "-e", "setTimeout(() => {}, 60000)"], { stdio: "ignore" })).pid;`,
  "main.ts": `import { createServer } from "./generated/server.js";
void createServer().start({ transport: "stdio" });`,
};

let dir;
beforeAll(async () => {
  ({ dir } = await build(PROJECT));
  install(dir);
});

/** As a user runs esbuild. The result is moved away from the project and its packages. */
const bundled = (file, options) => async () => {
  const outfile = path.join(makeFolder(), file);
  const entryPoints = [path.join(dir, "main.ts")];
  await bundle({ entryPoints, outfile, bundle: true, platform: "node", logLevel: "error", ...options });
  return { program: outfile };
};

const WAYS = {
  "dist/": () => ({ program: path.join(dir, "dist/server.js") }),
  tsx: () => {
    const loader = JSON.stringify(path.join(ROOT, "node_modules/tsx/dist/loader.mjs").replace(/^(\w:)/, "file:///$1"));
    return { program: path.join(dir, "main.ts"), env: { NODE_OPTIONS: `--import ${loader}` } };
  },
  "a CommonJS bundle": bundled("app.cjs"),
  // A file with a tool's name is not that tool's module.
  "a minified ES bundle that keeps names": bundled("apart.mjs", { format: "esm", minify: true, keepNames: true }),
};

function isRunning(pid) {
  try {
    // In a container, an orphan may never be reaped.
    return (
      process.kill(pid, 0) &&
      !(process.platform === "linux" && /\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "latin1")))
    );
  } catch {
    return false;
  }
}

describe.for(Object.entries(WAYS))("under %s", ([way, prepare]) => {
  let start;
  const cache = makeFolder();
  const unpacked = () => fs.readdirSync(cache, { recursive: true }).filter((file) => file.endsWith("program.mjs"));
  beforeAll(async () => {
    const { program, env } = await prepare();
    const MCP_PROJECT_ROOT = makeFolder({ "a.lisp": "(defun needle () 1)" });
    start = () =>
      connect(program, { env: { ...env, MCP_PROJECT_ROOT, XDG_CACHE_HOME: cache, CL_MCP_WORKER_POOL_WARMUP: "0" } });
  });

  test("threads, page functions and isolated handlers run", async () => {
    const wire = await start();
    expect([textOf(await wire.call("thread")), textOf(await wire.call("page"))]).toEqual(["42", "6"]);
    expect(textOf(await wire.call("clgrep-search", { pattern: "need+le" }))).toContain("a.lisp");
    expect(textOf(await wire.call("apart"))).toBe(String(wire.server.child.pid));
    const grown = await wire.call("apart", { grow: true });
    expect([errorCodeOf(grown), textOf(grown)]).toEqual(["worker-lost", expect.stringContaining("limit of 64 MB")]);
    expect(unpacked().length > 0).toBe(way.includes("bundle"));
  });

  test("the watchdog ends what a killed server started, even once its own file is gone", async () => {
    const wire = await start();
    const pid = Number(textOf(await wire.call("orphan")));
    expect(isRunning(pid)).toBe(true);
    if (process.platform !== "win32") for (const file of unpacked()) fs.rmSync(path.join(cache, file));
    wire.server.child.kill("SIGKILL");
    await expect.poll(() => isRunning(pid)).toBe(false);
  });
});

test("the modules have types, and --check needs none of their machine code", async () => {
  const { dir: own } = await build(PROJECT);
  for (const name of fs.readdirSync(path.join(own, "generated/standalone")).filter((each) => each.endsWith(".mjs")))
    fs.rmSync(path.join(own, "generated/standalone", name));
  expect([typeErrors(own), (await checkFresh(own)).model === undefined]).toEqual(["", false]);
});

test("a standalone file that is broken, or has another's name, is reported", async () => {
  const broken = makeFolder({ ...PROJECT, "handlers/sums.in-page.ts": '\nimport "node:fs";' });
  const errors = ({ diagnostics }) => diagnostics.filter(({ severity }) => severity === "error");
  expect(errors(await generate(broken))).toMatchObject([
    { file: "handlers/sums.in-page.ts", line: 2, code: "bad-handler" },
  ]);
  writeFiles(broken, { "handlers/more/double.in-page.ts": "" });
  expect(errors(await check(broken))).toMatchObject([{ file: "handlers/more/double.in-page.ts", code: "duplicate" }]);
});
