// The compiler's stages, in order: load, model, check, emit, bundle, write.
import fs from "node:fs";
import path from "node:path";
import { checkCode, describe, findMissingCode } from "./bundle/check-code.js";
import { bundleCode, CHUNKS_DIR } from "./bundle/code-chunks.js";
import { assembleDist } from "./bundle/dist.js";
import { isBuildFailure, placeOfMessage } from "./bundle/esbuild.js";
import { validatorSupport } from "./bundle/validator-support.js";
import { emitDocs } from "./emit/docs.js";
import { emitCode } from "./emit/index.js";
import { emitPrebuilt, PREBUILT_DIR, tablesOf } from "./emit/prebuilt.js";
import { emitStubs } from "./emit/stubs.js";
import { emitValidators, VALIDATORS_DIR } from "./emit/validators.js";
import { type Cost, weighGroups } from "./lint/costs.js";
import { lintEssentials, lintTheRest } from "./lint/index.js";
import { buildModel } from "./model/build.js";
import type { Code, Model } from "./model/model.js";
import { templateFault } from "./model/prompt-template.js";
import { Cache } from "./output/cache.js";
import type { OutputFile } from "./output/files.js";
import { planOutput } from "./output/plan.js";
import { retireChunks } from "./output/retired.js";
import { writeAll } from "./output/write.js";
import { readPackageFile } from "./package-root.js";
import { siteAssets } from "./site/assets.js";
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
    if (!diagnostics.hasErrors) ({ dist } = await emitServer(model, []));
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
    for (const file of leftovers) report(file, "belongs to nothing in the specs");
  });
}

export function generate(dir: string): Promise<Outcome> {
  const cache = new Cache(dir);
  const work: Work = async ({ model, docs, missing }, diagnostics) => {
    const { stubs, sources, dist, hasEveryExport } = await emitServer(model, missing, cache);
    if (!hasEveryExport) await checkCode(model, diagnostics);
    if (!diagnostics.hasErrors) writeOutput(model.projectDir, [...sources, docs, ...dist, cache.file], diagnostics);
    return diagnostics.hasErrors ? undefined : stubs.map((stub) => stub.path);
  };
  return run(dir, work, { cache, checksCode: true });
}

function writeOutput(projectDir: string, files: readonly OutputFile[], diagnostics: Diagnostics): void {
  const plan = planOutput(projectDir, files, [...COMMITTED_DIRS, VALIDATORS_DIR, PREBUILT_DIR, CHUNKS_DIR]);
  for (const file of plan.foreign) {
    diagnostics.error(
      startOf(file),
      "foreign-file",
      "toolwright did not write this file, and will not replace it. Move it away.",
    );
  }
  if (diagnostics.hasErrors) return;
  const isChunk = (file: string): boolean => file.startsWith(CHUNKS_DIR);
  const { expired, list } = retireChunks(projectDir, plan.leftovers.filter(isChunk));
  const changed = [...planOutput(projectDir, [list], []).toWrite, ...plan.toWrite];
  writeAll(projectDir, changed, [...expired, ...plan.leftovers.filter((file) => !isChunk(file))]);
}

type Emitted = Record<"stubs" | "sources" | "dist", OutputFile[]> & { hasEveryExport: boolean };

async function emitServer(model: Model, missing: Code[], cache?: Cache): Promise<Emitted> {
  const { projectDir } = model;
  const validators = emitValidators(model, {
    support: await validatorSupport.get(),
    reuse: (file, make) => cache?.reuseFile(file, make) ?? make(),
  });
  const tables = tablesOf(model, await siteAssets.get());
  const stubs = emitStubs(projectDir, missing);
  const sources = [...stubs, ...validators.files, ...emitPrebuilt(model, tables), ...emitCode(model)];
  const files = new Map(sources.map((file) => [path.join(projectDir, file.path), file.text]));
  const code = await bundleCode(model, { projectDir, external: model.server.external, files });
  const dist = await assembleDist(model, { code, validators, tables });
  return { stubs, sources, dist, hasEveryExport: code.hasEveryExport };
}

type Work = (checked: Checked, diagnostics: Diagnostics) => Promise<string[] | void> | void;

interface RunOptions {
  cache?: Cache;
  /** The work bundles the code, which shows whether it is sound. It is then checked only to explain a failure. */
  checksCode?: boolean;
}

async function run(dir: string, work: Work, { cache, checksCode }: RunOptions = {}): Promise<Outcome> {
  // The bundler names files by their real paths.
  const projectDir = fs.existsSync(dir) ? fs.realpathSync(dir) : path.resolve(dir);
  const diagnostics = new Diagnostics();
  const model = buildModel(projectDir, loadSpecs(projectDir, diagnostics, cache), diagnostics);
  lintEssentials(model, diagnostics);
  const missing = findMissingCode(model, diagnostics);
  const docs = diagnostics.hasErrors ? undefined : renderDocs(model, diagnostics);
  if (!checksCode || !docs) await checkCode(model, diagnostics);
  let created: string[] | undefined;
  try {
    if (docs && !diagnostics.hasErrors) created = (await work({ model, docs, missing }, diagnostics)) ?? undefined;
  } catch (error) {
    if (!isBuildFailure(error)) throw error;
    if (checksCode) await checkCode(model, diagnostics);
    for (const fault of diagnostics.hasErrors ? [] : error.errors)
      diagnostics.error(placeOfMessage(projectDir, fault) ?? startOf("dist"), "bad-handler", describe(fault));
  }
  return { diagnostics: diagnostics.all, model: diagnostics.hasErrors ? undefined : model, created };
}

function renderDocs(model: Model, diagnostics: Diagnostics): OutputFile | undefined {
  const own = path.join(model.projectDir, DOCS_TEMPLATE);
  if (!fs.existsSync(own)) return emitDocs(model, readPackageFile(`generator/${DOCS_TEMPLATE}`));
  const template = readSource(model.projectDir, own);
  try {
    return emitDocs(model, template.text);
  } catch (error) {
    const { offset, message } = templateFault(template.text, error);
    diagnostics.error(template.placeAt(offset), "bad-template", message);
    return undefined;
  }
}
