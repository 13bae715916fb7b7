// Keeps the peak of memory down in a very large project. The output is the same.
import v8 from "node:v8";
import { type Plugin, stop } from "esbuild";
import { entriesOf, type Model } from "../model/model.js";
import type { Cache } from "../shared/cache.js";
import type { ModuleChunk } from "./chunks.js";
import { bundleCode, wasBundled } from "./code.js";
import { type Bundling, GENERATED_IMPORT, isBuildFailure, realPaths } from "./esbuild.js";
import { bundledRuntime, linkRuntime } from "./runtime.js";

/** In entries. A smaller project does better to spend its memory on speed. */
const LEAST_LARGE = 3000;

const withoutGenerated: Plugin = {
  name: "without-generated",
  setup: (bundler) => bundler.onResolve({ filter: GENERATED_IMPORT }, () => ({ errors: [{ text: "Not yet made." }] })),
};

export function isLarge(model: Model): boolean {
  return entriesOf(model).length >= LEAST_LARGE;
}

/** With memory to spare, V8 lets garbage grow to several times the live data. */
export function collectSooner(): void {
  v8.setFlagsFromString("--heap-growing-percent=15");
}

/**
 * The bundler needs about as much memory for the handlers as the compiler does for its output, so it goes first, and its
 * process is then ended. Gives nothing if the handlers need generated code or have a fault, or if the cache may have them.
 */
export async function bundleCodeFirst(
  model: Model,
  sources: Bundling,
  cache?: Cache,
): Promise<ModuleChunk[] | undefined> {
  const bundling = { ...sources, generated: new Map(), codeFiles: realPaths(model.code) };
  if (wasBundled(bundling, cache)) return undefined;
  const runtime = linkRuntime(await bundledRuntime.get(), (chunk) => `./${chunk}`);
  try {
    return await bundleCode(bundling, [runtime, withoutGenerated], cache);
  } catch (error) {
    if (isBuildFailure(error)) return undefined;
    throw error;
  } finally {
    await stop();
  }
}
