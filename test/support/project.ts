import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import url from "node:url";
import { formatDiagnostic } from "../../generator/commands/report.js";
import { generate } from "../../generator/compile.js";
import { CACHE_FILE } from "../../generator/shared/cache.js";
import { PACKAGE_ROOT } from "../../generator/shared/package-root.js";

export const ROOT = PACKAGE_ROOT;
export const BUNDLED_SERVER = path.join(ROOT, "dist/server.js");
/** Node's flags for running TypeScript in the same process, so that signals reach it. */
export const TSX = ["--import", url.pathToFileURL(createRequire(import.meta.url).resolve("tsx")).href];
/** The files that let a project's generated/server.ts be run, as `[...TSX, "serve.ts"]` in its folder. */
export const EMBEDDING = { "serve.ts": read(ROOT, "test/fixtures/serve.ts"), "package.json": '{ "type": "module" }' };

/** A temporary folder that holds the given files. */
export function makeFolder(files = {}, prefix = "folder-") {
  const dir = fs.mkdtempSync(path.join(process.env.TOOLWRIGHT_TEST_SCRATCH, prefix));
  writeFiles(dir, files);
  return dir;
}

export function writeFiles(dir, files) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
    fs.writeFileSync(path.join(dir, name), content);
  }
}

/** A temporary copy of a folder of this repository, without what an earlier run generated there. */
export function copyOf(folder) {
  const dir = makeFolder();
  const filter = (source) =>
    !/^(generated|dist|expected|.*\.test\.ts)$/.test(path.relative(path.join(ROOT, folder), source));
  fs.cpSync(path.join(ROOT, folder), dir, { recursive: true, filter });
  return dir;
}

export function read(dir, file) {
  return fs.readFileSync(path.join(dir, file), "utf8");
}

/** Every file under a folder, by its relative path, but for the cache, which holds the times of files. */
export function snapshot(dir) {
  const names = fs
    .readdirSync(dir, { recursive: true, encoding: "utf8" })
    .filter((name) => fs.lstatSync(path.join(dir, name)).isFile() && path.basename(name) !== path.basename(CACHE_FILE));
  return Object.fromEntries(names.toSorted().map((name) => [name.replaceAll(path.sep, "/"), read(dir, name)]));
}

/** Generates a project, given as a folder or as files, and fails on any error. */
export async function build(project) {
  const dir = typeof project === "string" ? project : makeFolder(project);
  const { model, diagnostics } = await generate(dir);
  if (!model) throw new Error(diagnostics.map(formatDiagnostic).join("\n"));
  return { dir, diagnostics, server: path.join(dir, "dist/server.js") };
}

/** Runs a Node program to its end. It may be a list, with Node's own flags first. */
export function run(program, args = [], options = {}) {
  const env = { ...process.env, ...options.env };
  return spawnSync(process.execPath, [program, args].flat(), { encoding: "utf8", timeout: 100_000, ...options, env });
}

export function toolwright(args, options) {
  return run(path.join(ROOT, "build/generator/cli/main.js"), args, options);
}

/** Makes packages of this repository, and toolwright itself, look installed in a project. */
export function install(dir, names = []) {
  linkPackages(dir, ["toolwright", "@types/node", ...names]);
}

export function linkPackages(dir, names) {
  for (const name of names) {
    const link = path.join(dir, "node_modules", name);
    fs.mkdirSync(path.dirname(link), { recursive: true });
    const target = name === "toolwright" ? ROOT : path.join(ROOT, "node_modules", name);
    if (!fs.existsSync(link)) fs.symlinkSync(target, link, "junction");
  }
}

/** What strict `tsc` says of a project. Empty if it passes. */
export function typeErrors(dir, packages = []) {
  install(dir, packages);
  const compilerOptions = {
    ...JSON.parse(read(ROOT, "tsconfig.json")).compilerOptions,
    paths: undefined,
    exactOptionalPropertyTypes: false,
  };
  writeFiles(dir, {
    "package.json": '{ "type": "module" }',
    "tsconfig.json": JSON.stringify({ compilerOptions, exclude: ["dist", "node_modules"] }),
  });
  return tsc(dir);
}

/** What `tsc` says of a folder, by its own tsconfig.json. */
export function tsc(cwd) {
  const { stdout, stderr } = run(path.join(ROOT, "node_modules/typescript/bin/tsc"), ["--pretty", "false"], { cwd });
  return stdout + stderr;
}
