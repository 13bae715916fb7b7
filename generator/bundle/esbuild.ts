// What every run of the bundler shares.
import fs from "node:fs";
import path from "node:path";
import type { BuildFailure, BuildOptions, Loader, Message, OnResolveArgs, OnResolveResult, Plugin } from "esbuild";
import { inputPlugins } from "../dev/inputs.js";
import { PACKAGE_ROOT } from "../package-root.js";
import type { Place } from "../spec/diagnostics.js";
import { shownPath } from "../spec/source-file.js";

export const RUNTIME_DIR = path.join(PACKAGE_ROOT, "runtime");

/** Files that are not on disk yet, by absolute path. Nothing is written until all has been built. */
export type VirtualFiles = ReadonlyMap<string, string>;

export interface Bundling {
  projectDir: string;
  external: readonly string[];
  files: VirtualFiles;
}

export const OWN_PACKAGE: Bundling = { projectDir: PACKAGE_ROOT, external: [], files: new Map() };

export function baseOptions(
  { projectDir, external, files }: Bundling,
  plugins: readonly Plugin[] = [],
): BuildOptions & { write: false; metafile: true } {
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
    plugins: [...inputPlugins(), ...plugins, ...(files.size > 0 ? [virtualFiles(projectDir, files)] : [])],
  };
}

/** Generated code must meet the runtime of the compiler that wrote it, whatever else is installed. */
const OWN_RUNTIME = Object.fromEntries(
  Object.entries({
    runtime: "index.ts",
    testing: "testing.ts",
    http: "http.ts",
    upstream: "upstream/index.ts",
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
function virtualFiles(projectDir: string, files: VirtualFiles): Plugin {
  const namespace = "unwritten";
  const generated = path.join(projectDir, "generated", path.sep);
  const isAllGenerated = [...files.keys()].every((file) => file.startsWith(generated));
  const resolve = ({ path: specifier, resolveDir, namespace: from }: OnResolveArgs): OnResolveResult | undefined => {
    const sources = sourcesOf(resolveDir, specifier);
    const unwritten = sources.find((file) => files.has(file));
    if (unwritten) return { path: shownPath(projectDir, unwritten), namespace };
    // esbuild resolves nothing from a folder that is not on disk yet.
    const written = from === namespace ? sources.find((file) => fs.existsSync(file)) : undefined;
    return written === undefined ? undefined : { path: written };
  };
  return {
    name: "virtual-files",
    setup(build) {
      build.onResolve({ filter: isAllGenerated ? /^\..*\/generated\// : /^\.\.?\// }, resolve);
      build.onResolve({ filter: /^\.\.?\//, namespace }, resolve);
      build.onLoad({ filter: /./, namespace }, ({ path: relative }) => {
        const file = path.resolve(projectDir, relative);
        const loader: Loader = /\.[cm]?tsx?$/.test(file) ? "ts" : "js";
        return { contents: files.get(file)!, loader, resolveDir: path.dirname(file) };
      });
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
