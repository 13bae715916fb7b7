// What one `generate` leaves for the next never shows in the output.
import fs from "node:fs";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { splitModules } from "../../generator/bundle/chunks.js";
import { generate } from "../../generator/compile.js";
import { recordInputs } from "../../generator/shared/inputs.js";
import { entryModule } from "../../generator/emit/entry-module.js";
import { checkKeywords } from "../../generator/model/keyword-checks.js";
import { standaloneCode } from "../../generator/model/ajv.js";
import { CACHE_FILE } from "../../generator/shared/cache.js";
import { parseTrees } from "../../generator/spec/yaml-tree.js";
import { build, makeFolder, read, snapshot, toolwright, writeFiles } from "../support/project.js";

vi.mock("../../generator/emit/entry-module.js", { spy: true });
vi.mock("../../generator/bundle/chunks.js", { spy: true });
vi.mock("../../generator/model/keyword-checks.js", { spy: true });
vi.mock("../../generator/model/ajv.js", { spy: true });
vi.mock("../../generator/spec/yaml-tree.js", { spy: true });

const PROJECT = {
  "specs/shared.yaml": `groups: { notes: { description: Notes., stateful: false } }
config: { limit?: { type: integer, group: notes } }
schemas: { Color: { enum: [red, green] } }`,
  "specs/a.yaml": `tools:
  paint: { description: Paint., hints: [additive], group: notes, input: { color: Color, size: { type: number, maximum: 9 } } }`,
  "specs/b.yaml": `---
---
tools:
  walk:
    description: 1.10
    hints: [read-only]
    inputSchema: { properties: { next: { $ref: "#/$defs/step" } }, $defs: { step: { type: string } } }`,
  "handlers/paint.ts": "export default () => 1;",
  "handlers/walk.ts": "export default () => 2;",
};

const edit = (file, from, to) => (dir) => writeFiles(dir, { [file]: read(dir, file).replace(from, to) });
const eachValidator = (change) => (dir) => {
  for (const file of Object.keys(snapshot(dir)).filter((name) => name.includes("/validate-"))) change(file)(dir);
};

test("the output is the same bytes with the cache and without, whatever has changed", async () => {
  const { dir } = await build(PROJECT);
  const changes = [
    edit("specs/a.yaml", "maximum: 9", "maximum: 8"),
    edit("specs/a.yaml", "hints: [additive], ", ""),
    edit("specs/b.yaml", "type: string", "type: integer"),
    edit("specs/shared.yaml", "green", "blue"),
    edit("specs/shared.yaml", "limit?", "limit"),
    edit("specs/shared.yaml", "stateful: false", "stateful: true"),
    edit(
      "specs/a.yaml",
      "tools:",
      "tools:\n  Walk: { description: It takes an identifier., handler: ../handlers/walk.ts }",
    ),
    edit("handlers/paint.ts", "1", "3"),
    () => fs.renameSync(path.join(dir, "specs/a.yaml"), path.join(dir, "specs/c.yaml")),
    () =>
      writeFiles(dir, {
        "templates/tools.md.hbs":
          "{{#each groups}}{{#each tools}}{{#section this}}{{name}}{{/section}}{{/each}}{{/each}}",
      }),
    edit(CACHE_FILE, "Paint.", "Taint."),
    edit(CACHE_FILE, /.{100}$/s, ""),
    edit(CACHE_FILE, /.*/s, "\0\0"),
    eachValidator((file) => edit(file, "errors++", "")),
    eachValidator((file) => edit(file, /.*/s, "")),
  ];
  for (const change of changes) {
    change(dir);
    const { diagnostics } = await build(dir);
    const reused = snapshot(dir);
    for (const folder of ["generated", "dist", "docs"]) fs.rmSync(path.join(dir, folder), { recursive: true });
    expect((await build(dir)).diagnostics).toEqual(diagnostics);
    // The chunks of earlier builds stay for a while, so `dist/` may hold more.
    const { "dist/retired.json": _retired, ...afresh } = snapshot(dir);
    expect(reused).toMatchObject(afresh);
  }
});

/** The bundle of a file that has only just changed is not kept. */
async function settledBuild(dir) {
  await setTimeout(30);
  return build(dir);
}

test("only what has changed is parsed, checked, printed, compiled and bundled, unless another compiler wrote the cache", async () => {
  const { dir } = await settledBuild(makeFolder(PROJECT));
  const work = async () => {
    vi.clearAllMocks();
    await settledBuild(dir);
    return [parseTrees, checkKeywords, entryModule, standaloneCode, splitModules].map((spy) => spy.mock.calls.length);
  };
  // Each run checks named schemas, settings and plain JSON Schema.
  const always = await work();
  expect(always).toEqual([0, expect.any(Number), 0, 0, 0]);
  const more = async () => (await work()).map((count, index) => count - always[index]);
  edit("specs/a.yaml", "maximum: 9", "maximum: 8")(dir);
  expect(await more()).toEqual([1, 1, 1, 1, 0]);
  edit("specs/shared.yaml", "green", "blue")(dir);
  expect(await more()).toEqual([1, 1, 1, 1, 0]);
  edit("handlers/paint.ts", "1", "3")(dir);
  expect(await more()).toEqual([0, 0, 0, 0, 1]);
  // The built compiler is other code than its source, which runs here.
  expect(toolwright(["generate", "--dir", dir]).status).toBe(0);
  expect(await more()).toEqual([4, 1, 2, 3, 1]);
});

test("a run that changes nothing loads neither ts-morph nor Ajv, and writes nothing", async () => {
  const dir = makeFolder({
    ...PROJECT,
    "loaded.cjs": 'process.on("exit", () => console.log(Object.keys(require.cache).join()));',
  });
  await setTimeout(30);
  const loaded = () =>
    toolwright(["generate", "--dir", dir], { cwd: dir, env: { NODE_OPTIONS: "--require ./loaded.cjs" } }).stdout;
  const times = () =>
    [CACHE_FILE, ...Object.keys(snapshot(dir))].map((file) => fs.statSync(path.join(dir, file)).mtimeMs);
  expect(loaded()).toMatch(/ts-morph/);
  const before = times();
  expect(loaded()).not.toMatch(/ts-morph|ajv.dist.core/);
  expect(times()).toEqual(before);
});

test("a bundle follows what its imports come to mean, though none of its files has changed", async () => {
  const dir = makeFolder({
    ...PROJECT,
    "handlers/paint.ts": 'import word from "word";\nimport near from "../lib/near";\nexport default () => word + near;',
    "lib/near.js": 'export default "near-js";',
    "store/1/index.js": 'export default "word-1";',
    "store/1/package.json": "{}",
    "store/2/index.js": 'export default "word-2";',
    "store/2/other.js": 'export default "word-3";',
    "store/2/package.json": "{}",
    "node_modules/.keep": "",
  });
  const link = (version) => {
    fs.rmSync(path.join(dir, "node_modules/word"), { force: true });
    fs.symlinkSync(path.join(dir, "store", version), path.join(dir, "node_modules/word"), "junction");
  };
  const changes = {
    "word-1": () => link("1"),
    "word-2": () => link("2"),
    "word-3": () => writeFiles(dir, { "store/2/package.json": '{ "main": "other.js" }' }),
    "near-ts": () => writeFiles(dir, { "lib/near.ts": 'export default "near-ts";' }),
    "word-4": () => writeFiles(dir, { "handlers/node_modules/word/index.js": 'export default "word-4";' }),
  };
  for (const [word, change] of Object.entries(changes)) {
    change();
    await settledBuild(dir);
    expect(
      Object.values(snapshot(path.join(dir, "dist"))).some((text) => text.includes(`"${word}"`)),
      word,
    ).toBe(true);
  }
});

test("a run from the cache reads the same inputs, and finds the places of its errors", async () => {
  const { dir } = await build(PROJECT);
  const inputsOfRun = async () => {
    const inputs = new Map();
    await recordInputs(inputs, () => generate(dir));
    return new Set(inputs.keys());
  };
  const withCache = await inputsOfRun();
  expect([...withCache]).toEqual(expect.arrayContaining(Object.keys(PROJECT).map((file) => path.join(dir, file))));
  fs.rmSync(path.join(dir, CACHE_FILE));
  expect(await inputsOfRun()).toEqual(withCache);

  writeFiles(dir, { "handlers/walk.ts": "export const other = 1;" });
  expect((await generate(dir)).diagnostics).toMatchObject([{ file: "specs/b.yaml", line: 4, code: "missing-export" }]);
});
