// After any sequence of edits, a run with a cache gives the bytes and the diagnostics of one without.
import fs from "node:fs";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import url from "node:url";
import { isDeepStrictEqual } from "node:util";
import { expect, test } from "vitest";
import { generate, saveCache } from "../../generator/compile.js";
import { Cache } from "../../generator/shared/cache.js";
import { makeFolder, ROOT, run, snapshot, writeFiles } from "../support/project.js";
import { editions, indirectEditions } from "./edits.js";
import { Chance } from "./fuzz/chance.js";

const SEED = Number(process.env.SEED ?? 1);
const SAMPLES = Number(process.env.SAMPLES ?? 1);
const BUILT = url.pathToFileURL(path.join(ROOT, "build/generator/compile.js"));

const RUNNERS = {
  "in one process": [
    60,
    (dir) => {
      const cache = new Cache(dir);
      return async () => (await generate(dir, { cache })).diagnostics;
    },
  ],
  "through the disk": [
    40,
    (dir) => async () => {
      const cache = new Cache(dir);
      const { diagnostics } = await generate(dir, { cache });
      saveCache(dir, cache);
      return diagnostics;
    },
  ],
  "in a process each": [
    8,
    (dir) => () => {
      const script = `const { generate } = await import("${BUILT}");
console.log(JSON.stringify((await generate(process.argv[1])).diagnostics));`;
      return JSON.parse(run(["--input-type=module", "-e", script], [dir]).stdout);
    },
  ],
};

/** Touches only the files that differ. Starting points stay, as they would. */
function change(dir, before, after) {
  for (const file of Object.keys(before).filter((each) => !(each in after))) fs.rmSync(path.join(dir, file));
  writeFiles(dir, Object.fromEntries(Object.entries(after).filter(([file, text]) => before[file] !== text)));
}

/** Without the chunks that only a running server may need. */
function current(dir) {
  const { "dist/retired.json": list = '{ "since": {} }', ...files } = snapshot(dir);
  for (const file of Object.keys(JSON.parse(list).since)) delete files[file];
  return files;
}

const isSource = ([file]) => !/^(generated|dist|docs)\//.test(file);
const samples = Object.keys(RUNNERS).flatMap((name) =>
  Array.from({ length: SAMPLES }, (_, index) => [name, SEED + index]),
);

/** Gives the edits after which there was a new build. */
async function compareAfterEach(edits, runner) {
  const dir = makeFolder();
  const generateAgain = runner(dir);
  let earlier = {};
  const built = [];
  for (const { edit, files } of edits) {
    change(dir, earlier, files);
    earlier = files;
    const before = current(dir);
    const fresh = makeFolder(Object.fromEntries(Object.entries(before).filter(isSource)));
    const cold = await generate(fresh);
    // The bundle of a file that has only just changed is not kept.
    await setTimeout(25);
    expect(await generateAgain(), edit).toEqual(cold.diagnostics);
    const after = current(dir);
    expect(after, edit).toEqual(cold.model ? current(fresh) : before);
    if (!isDeepStrictEqual(after, before)) built.push(edit);
    fs.rmSync(fresh, { recursive: true });
  }
  return built;
}

test.for(samples)("%s, seed %i", { timeout: 300_000 }, async ([name, seed]) => {
  const [count, runner] = RUNNERS[name];
  const built = await compareAfterEach(editions(new Chance(`${name} ${seed}`), count), runner);
  expect(built.length).toBeGreaterThan(count / 5);
});

test("a tool follows its worker, upstream, credential, group, settings and schemas", { timeout: 300_000 }, async () => {
  const edits = [...indirectEditions()];
  expect(await compareAfterEach(edits, RUNNERS["in one process"][1])).toEqual(edits.map(({ edit }) => edit));
});
