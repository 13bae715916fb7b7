// The compiler's stages, in order: load, model, check, emit, bundle, write.
import fs from "node:fs";
import path from "node:path";
import type { Message } from "esbuild";
import { checkCode, describe, findMissingCode } from "./bundle/check-code.js";
import { CHUNKS_DIR } from "./bundle/chunks.js";
import { isBuildFailure, placeOfMessage } from "./bundle/esbuild.js";
import { FETCH_PLUGIN } from "./bundle/fetch.js";
import { withCodeCache } from "./bundle/code-cache.js";
import { buildServer } from "./bundle/server.js";
import { STANDALONE_DIR } from "./emit/declarations.js";
import { emitDocs } from "./emit/docs.js";
import { emitCode } from "./emit/index.js";
import { PREBUILT_DIR } from "./emit/prebuilt.js";
import { type Reuse, reuseFrom } from "./emit/reuse.js";
import { emitStubs } from "./emit/stubs.js";
import { VALIDATORS_DIR } from "./emit/validators.js";
import { type Cost, weighGroups } from "./lint/costs.js";
import { lintEssentials, lintTheRest } from "./lint/index.js";
import { buildModel } from "./model/build.js";
import type { Code, Model } from "./model/model.js";
import { templateFault } from "./model/prompt-template.js";
import { Cache } from "./shared/cache.js";
import type { OutputFile } from "./shared/files.js";
import { planOutput } from "./output/plan.js";
import { retireChunks } from "./output/retired.js";
import { sweepDrafts, writeAll } from "./output/write.js";
import { readPackageFile } from "./shared/package-root.js";
import { type Diagnostic, Diagnostics, startOf } from "./spec/diagnostics.js";
import { loadSpecs } from "./spec/load.js";
import { readSource, shownPath } from "./spec/source-file.js";

const DOCS_TEMPLATE = "templates/tools.md.hbs";
const COMMITTED_DIRS = [
  "generated",
  "generated/tools",
  "generated/resources",
  "generated/prompts",
  "generated/workers",
  "generated/upstreams",
  "generated/databases",
  STANDALONE_DIR,
];

export interface Outcome {
  diagnostics: Diagnostic[];
  /** Absent if there was an error. */
  model?: Model;
  /** The handler files that were written. */
  created?: string[];
}

/** A project whose specs and handlers have no error. */
interface Checked {
  model: Model;
  docs: OutputFile;
  missing: Code[];
}

export function check(dir: string): Promise<Outcome> {
  return run(dir, (checked, diagnostics) => reportMissing(checked, diagnostics, "warn"));
}

/** As `check`, with every lint rule and the groups' budgets. `costs` is absent if the specs do not compile. */
export async function lint(dir: string): Promise<Outcome & { costs?: Cost[] }> {
  let costs: Cost[] | undefined;
  const outcome = await run(dir, (checked, diagnostics) => {
    reportMissing(checked, diagnostics, "warn");
    lintTheRest(checked.model, diagnostics);
    costs = weighGroups(checked.model, diagnostics);
  });
  return { ...outcome, costs };
}

/**
 * The files of `dist/`, by their paths inside it, with nothing written. `adapt` gives the model to build, and may
 * refuse it. A missing handler is an error here, since nothing writes its starting point.
 */
export async function buildInMemory(
  dir: string,
  adapt: (model: Model, diagnostics: Diagnostics) => Model,
): Promise<Outcome & { dist: OutputFile[] }> {
  let dist: OutputFile[] = [];
  const outcome = await run(dir, async (checked, diagnostics) => {
    reportMissing(checked, diagnostics, "error");
    const model = adapt(checked.model, diagnostics);
    if (!diagnostics.hasErrors) ({ dist } = await buildServer(model));
  });
  return { ...outcome, dist: dist.map((file) => ({ ...file, path: path.posix.relative("dist", file.path) })) };
}

function reportMissing({ model, missing }: Checked, diagnostics: Diagnostics, level: "warn" | "error"): void {
  for (const { at, file } of missing) {
    const message = `${shownPath(model.projectDir, file)} does not exist. "toolwright generate" writes a starting point.`;
    diagnostics[level](at, "missing-handler", message);
  }
}

/** Reports each committed file that `generate` would change. */
export function checkFresh(dir: string): Promise<Outcome> {
  return run(dir, ({ model, docs, missing }, diagnostics) => {
    const { toWrite, foreign, leftovers } = planOutput(model.projectDir, [...emitCode(model), docs], COMMITTED_DIRS);
    const report = (file: string, problem: string): void =>
      diagnostics.error(startOf(file), "stale", `This file ${problem}. Run "toolwright generate".`);
    for (const file of [
      ...toWrite.map((each) => each.path),
      ...foreign,
      ...missing.map((code) => shownPath(model.projectDir, code.file)),
    ]) {
      report(file, fs.existsSync(path.join(model.projectDir, file)) ? "is out of date" : "is missing");
    }
    // Git ignores the machine code.
    for (const file of leftovers.filter((each) => !each.endsWith(".mjs")))
      report(file, "belongs to nothing in the specs");
  });
}

interface GenerateOptions {
  /** Keeps no chunk for a server that still runs an earlier build. */
  isClean?: boolean;
  /** One that lasts from run to run. Its owner calls `saveCache`. */
  cache?: Cache;
}

export async function generate(dir: string, { isClean = false, cache }: GenerateOptions = {}): Promise<Outcome> {
  if (cache) return generateWith(dir, cache, isClean);
  const own = new Cache(dir);
  const outcome = await generateWith(dir, own, isClean);
  saveCache(dir, own);
  return outcome;
}

export function saveCache(dir: string, cache: Cache): void {
  const file = cache.unsavedFile();
  try {
    if (file) writeAll(dir, [file]);
  } catch {
    // The build is whole, and an older cache is still true.
  }
}

async function generateWith(dir: string, cache: Cache, isClean: boolean): Promise<Outcome> {
  cache.begin();
  const { model, missing, diagnostics } = analyse(dir, cache);
  if (diagnostics.hasErrors) {
    await checkCode(model, diagnostics);
    return outcomeOf(model, diagnostics);
  }
  const stubs = emitStubs(model.projectDir, missing);
  const reuse = reuseFrom(cache, model);
  const built = await orFaults(buildServer(model, { stubs, cache, reuse }));
  const docs = renderDocs(model, diagnostics, reuse);
  // Code that has been bundled is known to be sound, so the check runs only to explain a failure.
  if (Array.isArray(built) || !built.hasEveryExport) await checkCode(model, diagnostics);
  if (Array.isArray(built)) reportFaults(model, built, diagnostics);
  else if (docs && !diagnostics.hasErrors)
    writeOutput(
      model,
      [...stubs, ...built.generated, docs, ...(await withCodeCache(built.dist))],
      diagnostics,
      cache,
      isClean,
    );
  return outcomeOf(
    model,
    diagnostics,
    stubs.map((stub) => stub.path),
  );
}

function writeOutput(
  { projectDir, code }: Model,
  files: readonly OutputFile[],
  diagnostics: Diagnostics,
  cache: Cache,
  isClean: boolean,
): void {
  const folders = [...COMMITTED_DIRS, VALIDATORS_DIR, PREBUILT_DIR, CHUNKS_DIR, "dist"];
  const handlerFolders = Array.from(new Set(code.map(({ file }) => path.dirname(file))), (folder) =>
    shownPath(projectDir, folder),
  );
  // A killed run may have left drafts where this one has nothing to write.
  sweepDrafts(projectDir, [...folders, "docs", ...handlerFolders]);
  const plan = planOutput(projectDir, files, folders, cache);
  for (const file of plan.foreign) {
    diagnostics.error(
      startOf(file),
      "foreign-file",
      "toolwright did not write this file, and will not replace it. Move it away.",
    );
  }
  if (diagnostics.hasErrors) return;
  const isChunk = (file: string): boolean => file.startsWith(CHUNKS_DIR);
  const { expired, list } = retireChunks(projectDir, plan.leftovers.filter(isChunk), isClean);
  const changed = [...planOutput(projectDir, [list], []).toWrite, ...plan.toWrite];
  writeAll(projectDir, changed, [...expired, ...plan.leftovers.filter((file) => !isChunk(file) && file !== list.path)]);
  cache.commit(files);
}

export function analyse(dir: string, cache?: Cache): { model: Model; missing: Code[]; diagnostics: Diagnostics } {
  // The bundler names files by their real paths.
  const projectDir = fs.existsSync(dir) ? fs.realpathSync(dir) : path.resolve(dir);
  const diagnostics = new Diagnostics();
  const model = buildModel(projectDir, loadSpecs(projectDir, diagnostics, cache), diagnostics, cache);
  lintEssentials(model, diagnostics);
  return { model, missing: findMissingCode(model, diagnostics), diagnostics };
}

async function run(
  dir: string,
  work: (checked: Checked, diagnostics: Diagnostics) => Promise<void> | void,
): Promise<Outcome> {
  const { model, missing, diagnostics } = analyse(dir);
  await checkCode(model, diagnostics);
  const docs = diagnostics.hasErrors ? undefined : renderDocs(model, diagnostics);
  const faults = docs && (await orFaults(work({ model, docs, missing }, diagnostics)));
  if (faults) reportFaults(model, faults, diagnostics);
  return outcomeOf(model, diagnostics);
}

function outcomeOf(model: Model, { all, hasErrors }: Diagnostics, created?: string[]): Outcome {
  return hasErrors ? { diagnostics: all } : { diagnostics: all, model, created };
}

async function orFaults<T>(bundling: Promise<T> | T): Promise<T | Message[]> {
  try {
    return await bundling;
  } catch (error) {
    if (isBuildFailure(error)) return error.errors;
    throw error;
  }
}

/** The bundler's own words are the last resort. */
function reportFaults({ projectDir }: Model, faults: readonly Message[], diagnostics: Diagnostics): void {
  for (const fault of diagnostics.hasErrors ? [] : faults)
    diagnostics.error(
      placeOfMessage(projectDir, fault) ?? startOf("dist"),
      fault.pluginName === FETCH_PLUGIN ? "bad-target" : "bad-handler",
      describe(fault),
    );
}

function renderDocs(model: Model, diagnostics: Diagnostics, reuse?: Reuse): OutputFile | undefined {
  const own = path.join(model.projectDir, DOCS_TEMPLATE);
  if (!fs.existsSync(own)) return emitDocs(model, readPackageFile(`generator/${DOCS_TEMPLATE}`), reuse);
  const template = readSource(model.projectDir, own);
  try {
    // A project's own template may read anything in a section, so none is reused.
    return emitDocs(model, template.text);
  } catch (error) {
    const { offset, message } = templateFault(template.text, error);
    diagnostics.error(template.placeAt(offset), "bad-template", message);
    return undefined;
  }
}
