import fs from "node:fs";
import path from "node:path";
import { watch } from "chokidar";
import { errorMessage, UsageError } from "toolwright/internal/compiler";
import { report } from "../command.js";
import { type Outcome, saveCache } from "../../compile.js";
import { checkChangedHandlers } from "../../handler-check/index.js";
import { isFolder } from "../../spec/source-file.js";
import { Cache } from "../../shared/cache.js";
import { folderAbove, type Inputs, isListed, stateOf } from "../../shared/inputs.js";
import { rebuild } from "./rebuild.js";

/** Saving takes an editor several steps, and chokidar drops a change that follows another within 50 ms. */
const QUIET_MS = 80;

export interface Watching {
  projectDir: string;
  signal: AbortSignal;
  /** A change to one counts as an edit, although no build reads it. */
  otherFiles?: readonly string[];
  /** Told of every build, good or not, once its diagnostics have been shown. The next waits for it. */
  onBuilt(outcome: Outcome, failure: string | undefined): Promise<void> | void;
}

export function say(line: string): void {
  process.stderr.write(`${line}\n`);
}

/** The bundler names files by their real paths. */
export function projectFolder(dir: string): string {
  if (!isFolder(dir)) throw new UsageError(`${dir} is not a folder. "toolwright init" makes a project.`);
  return fs.realpathSync(dir);
}

/** Calls `listener` at each signal that asks the process to end. */
export function onStopSignal(listener: () => void): void {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, listener);
}

/** Builds now and after each change, until the signal aborts. */
export async function watchProject(watching: Watching): Promise<void> {
  const { projectDir, signal } = watching;
  const cache = new Cache(projectDir);
  do {
    const { outcome, failure, inputs } = await rebuild(projectDir, cache);
    // Ctrl-C reaches the bundler's process too, and fails its build.
    if (failure !== undefined && !signal.aborted) say(`toolwright failed: ${failure}`);
    report(outcome, " Nothing was written.");
    for (const file of outcome.created ?? []) say(`Created ${file}`);
    const others = (watching.otherFiles ?? []).map((file) => [file, stateOf(file)] as const);
    await watching.onBuilt(outcome, failure);
    saveCache(projectDir, cache);
    const outdated = new AbortController();
    if (!signal.aborted) void checkHandlers(outcome, outdated.signal);
    if (!signal.aborted) await untilChanged(new Map([...inputs, ...others]), signal);
    outdated.abort();
  } while (!signal.aborted);
}

/** It follows the swap and runs in a thread, so that it delays neither calls nor the next build. */
async function checkHandlers({ model, created }: Outcome, signal: AbortSignal): Promise<void> {
  if (!model) return;
  try {
    const { warnings, note } = await checkChangedHandlers(model, created, signal);
    report({ diagnostics: warnings }, "");
    if (note) say(note);
  } catch (error) {
    if (!signal.aborted) say(`The handlers' types could not be checked: ${errorMessage(error)}`);
  }
}

/** Events only say when to look. Comparing states also finds what changed before the watcher was ready. */
async function untilChanged(inputs: Inputs, signal: AbortSignal): Promise<void> {
  const files = [...inputs.keys()];
  // Folders are watched, since an editor may replace a file, and a missing one may come.
  const folders = new Set([...files.map(folderAbove), ...files.filter(isFolder)]);
  const wanted = new Set(files);
  for (const file of wanted) wanted.add(path.dirname(file));
  const isWanted = (file: string): boolean =>
    wanted.has(file) || (inputs.has(path.dirname(file)) && isListed(path.basename(file)));
  const watcher = watch([...folders], {
    depth: 0,
    ignoreInitial: true,
    ignorePermissionErrors: true,
    ignored: (file) => !isWanted(path.resolve(file)),
  });
  let timer: NodeJS.Timeout | undefined;
  let end!: () => void;
  const look = (): void => {
    clearTimeout(timer);
    timer = setTimeout(() => files.some((file) => stateOf(file) !== inputs.get(file)) && end(), QUIET_MS);
  };
  watcher.on("ready", look).on("all", look);
  watcher.on("error", (error) => say(`Some changes may be missed: ${errorMessage(error)}`));
  await new Promise<void>((resolve) => signal.addEventListener("abort", (end = () => resolve())));
  signal.removeEventListener("abort", end);
  await watcher.close();
  clearTimeout(timer);
}
