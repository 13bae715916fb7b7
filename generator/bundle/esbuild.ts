// What every run of the bundler shares.
import fs from "node:fs";
import path from "node:path";
import type { BuildFailure, BuildOptions, Loader, Message, Plugin } from "esbuild";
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
    plugins: [...inputPlugins(), ...plugins, ownRuntime, virtualFiles(files)],
  };
}

/** Generated code must meet the runtime of the compiler that wrote it, whatever else is installed. */
const ownRuntime: Plugin = {
  name: "own-runtime",
  setup(build) {
    build.onResolve({ filter: /^toolwright(\/|$)/ }, ({ path: wanted }) => {
      const entry = wanted.slice("toolwright/".length);
      const name = entry === "runtime" ? "index" : /^(parsers\/|upstream$)/.test(entry) ? `${entry}/index` : entry;
      const file = path.join(RUNTIME_DIR, `${name}.ts`);
      const isEntry = /^(runtime|testing|http|upstream|(internal|parsers)\/[\w-]+)$/.test(entry) && fs.existsSync(file);
      return isEntry
        ? { path: file }
        : { errors: [{ text: `"${wanted}" is not an entry of toolwright. Import from "toolwright/runtime".` }] };
    });
  },
};

/** The files that a relative import may mean. */
export function sourcesOf(folder: string, specifier: string): string[] {
  const file = path.resolve(folder, specifier);
  return [file.replace(/\.([cm]?)js$/, ".$1ts"), file.replace(/\.js$/, ".tsx"), file];
}

function virtualFiles(files: VirtualFiles): Plugin {
  return {
    name: "virtual-files",
    setup(build) {
      build.onResolve({ filter: /^\.\.?\// }, ({ path: specifier, resolveDir, importer }) => {
        // esbuild resolves nothing from a folder that is not on disk yet.
        const isThere = (file: string): boolean => files.has(file) || (files.has(importer) && fs.existsSync(file));
        const file = sourcesOf(resolveDir, specifier).find(isThere);
        return file === undefined ? undefined : { path: file };
      });
      build.onLoad({ filter: /\.[cm]?[jt]sx?$/, namespace: "file" }, ({ path: file }) => {
        const loader: Loader = /\.[cm]?tsx?$/.test(file) ? "ts" : "js";
        return files.has(file) ? { contents: files.get(file)!, loader, resolveDir: path.dirname(file) } : undefined;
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
