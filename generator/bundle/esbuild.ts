// What every run of the bundler shares.
import fs from "node:fs";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import {
  build,
  type BuildFailure,
  type BuildOptions,
  type BuildResult,
  type Message,
  type OnLoadResult,
  type OnResolveArgs,
  type OnResolveResult,
  type Plugin,
} from "esbuild";
import { inputPlugins } from "../shared/inputs.js";
import { PACKAGE_ROOT } from "../shared/package-root.js";
import type { Place } from "../spec/diagnostics.js";
import { shownPath } from "../spec/source-file.js";

export const RUNTIME_DIR = path.join(PACKAGE_ROOT, "runtime");

/** Files that are not on disk yet, by absolute path. Nothing is written until all has been built. */
export type VirtualFiles = ReadonlyMap<string, string>;

export interface Bundling {
  projectDir: string;
  external: readonly string[];
  /** What stands for handlers that are missing or broken. */
  standIns?: VirtualFiles;
  /** It is called only if something imports from `generated/`. */
  generated?: () => Promise<VirtualFiles>;
}

export const OWN_PACKAGE: Bundling = { projectDir: PACKAGE_ROOT, external: [] };

type Options = BuildOptions & { write: false; metafile: true };

export function baseOptions(bundling: Bundling, plugins: readonly Plugin[] = []): Options {
  const { projectDir, external } = bundling;
  return {
    absWorkingDir: projectDir,
    bundle: true,
    platform: "node",
    target: "node20",
    charset: "utf8",
    write: false,
    metafile: true,
    logLevel: "silent",
    external: [...external],
    alias: OWN_RUNTIME,
    plugins: [...inputPlugins(), ...plugins, virtualFiles(bundling)],
  };
}

/** The bundler is another process, so `work` can be done while it runs. */
export async function buildDuring(options: Options, work: () => Promise<unknown>): Promise<BuildResult<Options>> {
  let building: Promise<BuildResult<Options>> | undefined;
  await new Promise<void>((begun, failed) => {
    const start: Plugin = { name: "start", setup: (bundler) => bundler.onStart(begun) };
    building = build({ ...options, plugins: [...options.plugins!, start] });
    building.catch(failed);
  });
  // The bundler waits for the plugin's answer, which is sent in this turn.
  await setImmediate();
  await work();
  return building!;
}

/** Generated code must meet the runtime of the compiler that wrote it, whatever else is installed. */
const OWN_RUNTIME = Object.fromEntries(
  Object.entries({
    runtime: "index.ts",
    testing: "testing.ts",
    http: "http.ts",
    upstream: "upstream.ts",
    internal: "internal",
    parsers: "parsers",
  }).map(([entry, file]) => [`toolwright/${entry}`, path.join(RUNTIME_DIR, file)]),
);

/** The files that a relative import may mean. */
export function sourcesOf(folder: string, specifier: string): string[] {
  const file = path.resolve(folder, specifier);
  return [file.replace(/\.([cm]?)js$/, ".$1ts"), file.replace(/\.js$/, ".tsx"), file];
}

/** The bundler waits for each call of a plugin, so the filters pass as little as they can. */
function virtualFiles({ projectDir, standIns, generated }: Bundling): Plugin {
  const namespace = "unwritten";
  const resolve = async ({
    path: specifier,
    resolveDir,
    namespace: from,
  }: OnResolveArgs): Promise<OnResolveResult | undefined> => {
    const sources = sourcesOf(resolveDir, specifier);
    // A starting point gives the same chunk now as once it is written.
    const standIn = sources.find((file) => standIns?.has(file));
    if (standIn) return { path: standIn };
    const files = await generated?.();
    const unwritten = sources.find((file) => files?.has(file));
    if (unwritten) return { path: shownPath(projectDir, unwritten), namespace };
    // esbuild resolves nothing from a folder that is not on disk yet.
    const written = from === namespace ? sources.find((file) => fs.existsSync(file)) : undefined;
    return written === undefined ? undefined : { path: written };
  };
  const load = async (file: string): Promise<OnLoadResult> => ({
    contents: standIns?.get(file) ?? (await generated!()).get(file)!,
    loader: /\.[cm]?tsx?$/.test(file) ? "ts" : "js",
    resolveDir: path.dirname(file),
  });
  return {
    name: "virtual-files",
    setup(bundler) {
      bundler.onResolve({ filter: standIns?.size ? /^\.\.?\// : /^\..*\/generated\// }, resolve);
      bundler.onResolve({ filter: /^\.\.?\//, namespace }, resolve);
      bundler.onLoad({ filter: /./, namespace }, ({ path: file }) => load(path.resolve(projectDir, file)));
      if (standIns?.size)
        bundler.onLoad({ filter: /./, namespace: "file" }, ({ path: file }) =>
          standIns.has(file) ? load(file) : undefined,
        );
    },
  };
}

export function isBuildFailure(error: unknown): error is BuildFailure {
  return error instanceof Error && "errors" in error && Array.isArray(error.errors);
}

export function placeOfMessage(projectDir: string, { location }: Message): Place | undefined {
  if (!location) return undefined;
  // esbuild counts bytes.
  const characters = (bytes: number): number => Buffer.from(location.lineText).subarray(0, bytes).toString().length;
  const column = characters(location.column);
  return {
    file: shownPath(projectDir, path.resolve(projectDir, location.file)),
    line: location.line,
    column: column + 1,
    length: Math.max(1, characters(location.column + location.length) - column),
    source: location.lineText,
  };
}
