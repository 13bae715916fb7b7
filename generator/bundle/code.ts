// Bundles the functions that the specs name, with all that they import. An edit to a spec seldom changes any of that.
import path from "node:path";
import type { Plugin } from "esbuild";
import type { Cache } from "../shared/cache.js";
import { contentHash } from "../shared/files.js";
import { noteState, stateOf } from "../shared/inputs.js";
import { type ModuleChunk, splitModules } from "./chunks.js";
import { type Bundling, ESM_OPTIONS } from "./esbuild.js";
import { statesBehind } from "./resolution.js";

const GENERATED = "generated:";
/** The others lead to tables and validators, which are linked without being read. */
const SELF_CONTAINED = /^generated\/(standalone\/|(types|client)\.ts$)/;

interface Bundled {
  chunks: ModuleChunk[];
  /** The files that were bundled. */
  files: string[];
  /** Of those, and of all that had a say in finding them. */
  states: [file: string, state: string][];
  /** The generated modules that were bundled, with their hashes. */
  generated: [file: string, hash: string][];
}

function entryFilesOf({ codeFiles }: Bundling): string[] {
  return [...new Set(codeFiles!.values())].toSorted();
}

function keyOf(bundling: Bundling): string {
  const { projectDir, external, standIns = [] } = bundling;
  return `${contentHash(JSON.stringify([projectDir, external, entryFilesOf(bundling), [...standIns]]))} code`;
}

/** Whether the cache has a bundle of these files, which may be out of date. */
export function wasBundled(bundling: Bundling, cache: Cache | undefined): boolean {
  return cache?.get(keyOf(bundling)) !== undefined;
}

export async function bundleCode(bundling: Bundling, plugins: Plugin[], cache?: Cache): Promise<ModuleChunk[]> {
  const { projectDir } = bundling;
  const entryPoints = entryFilesOf(bundling);
  if (entryPoints.length === 0) return [];
  const hashOf = (file: string): string => contentHash(bundling.generated!.get(path.join(projectDir, file)) ?? "");
  const key = keyOf(bundling);
  const earlier = cache?.get(key) as Bundled | undefined;
  if (
    earlier?.generated.every(([file, hash]) => hashOf(file) === hash) &&
    earlier.states.every(([file, state]) => stateOf(file) === state)
  ) {
    const states = new Map(earlier.states);
    for (const file of earlier.files) noteState(file, states.get(file)!);
    return earlier.chunks;
  }

  const began = Date.now();
  const { chunks, inputs } = await splitModules(bundling, {
    ...ESM_OPTIONS,
    plugins,
    entryPoints,
    sourcemap: "inline",
    sourcesContent: false,
  });
  const generated = Object.keys(inputs).flatMap((name) =>
    name.startsWith(GENERATED) ? name.slice(GENERATED.length) : [],
  );
  const behind =
    cache && generated.every((file) => SELF_CONTAINED.test(file)) && statesBehind(projectDir, inputs, began);
  if (behind) cache.keep<Bundled>(key, { chunks, ...behind, generated: generated.map((file) => [file, hashOf(file)]) });
  return chunks;
}
