// What a build read, so that a watcher knows when to build again. Nothing is kept unless one asks.
import fs from "node:fs";
import path from "node:path";
import type { Plugin } from "esbuild";

/** Each path, with its state when it was first read. */
export type Inputs = Map<string, string>;

let recording: Inputs | undefined;

export async function recordInputs<T>(inputs: Inputs, work: () => Promise<T>): Promise<T> {
  recording = inputs;
  try {
    return await work();
  } finally {
    recording = undefined;
  }
}

/** Call it before reading, so that an edit during the build is seen afterwards. The path need not exist. */
export function noteInput(file: string): void {
  if (recording && !recording.has(file)) recording.set(file, stateOf(file));
}

/** For a file that was read by an earlier build, and has just been found in the same state. */
export function noteState(file: string, state: string): void {
  if (recording && !recording.has(file)) recording.set(file, state);
}

export function inputPlugins(): Plugin[] {
  const plugin: Plugin = {
    name: "inputs",
    setup: (bundler) =>
      bundler.onLoad({ filter: /./, namespace: "file" }, ({ path: file }) => {
        noteInput(file);
        return undefined;
      }),
  };
  return recording ? [plugin] : [];
}

/** It changes when a file's content does, or a folder's list of names. */
export function stateOf(file: string): string {
  try {
    const stats = fs.statSync(file);
    if (!stats.isDirectory()) return `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
    return JSON.stringify(fs.readdirSync(file).filter(isListed).toSorted());
  } catch {
    return `missing from ${folderAbove(file)}`;
  }
}

/** Editors keep their drafts and backups under the other names. */
export function isListed(name: string): boolean {
  return !/^[.#]|~$/.test(name);
}

/** The nearest one that exists. */
export function folderAbove(file: string): string {
  const parent = path.dirname(file);
  return parent === file || fs.existsSync(parent) ? parent : folderAbove(parent);
}
