// What every run of the bundler shares.
import fs from "node:fs";
import path from "node:path";
import type {
  BuildFailure,
  BuildOptions,
  Message,
  OnLoadResult,
  OnResolveArgs,
  OnResolveResult,
  Plugin,
} from "esbuild";
import { notice } from "../shared/files.js";
import { inputPlugins } from "../shared/inputs.js";
import { PACKAGE_ROOT, readPackageFile } from "../shared/package-root.js";
import type { Place } from "../spec/diagnostics.js";
import { shownPath } from "../spec/source-file.js";

export const RUNTIME_DIR = path.join(PACKAGE_ROOT, "runtime");

/** How the author's code names a module of generated/. */
export const GENERATED_IMPORT = /^\..*\/generated\//;

/** Files that are not on disk yet, by absolute path. Nothing is written until all has been built. */
export type VirtualFiles = ReadonlyMap<string, string>;

export interface Bundling {
  projectDir: string;
  external: readonly string[];
  /** What stands for handlers that are missing or broken. */
  standIns?: VirtualFiles;
  generated?: VirtualFiles;
  /** The real path of each file of code that the specs name. */
  codeFiles?: ReadonlyMap<string, string>;
}

export const OWN_PACKAGE: Bundling = { projectDir: PACKAGE_ROOT, external: [] };

export type Options = BuildOptions & { write: false; metafile: true };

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
    // Generated code must meet the runtime of the compiler that wrote it, whatever else is installed.
    alias: Object.fromEntries(runtimeEntries().map(([specifier, file]) => [specifier, path.join(PACKAGE_ROOT, file)])),
    plugins: [...inputPlugins(), ...plugins, virtualFiles(bundling)],
  };
}

/** Gives bundled CommonJS packages what they expect. */
export const ESM_OPTIONS = {
  banner: {
    js: `// ${notice()}
import { createRequire as __createRequire } from "node:module";
const require = __createRequire(import.meta.url);`,
  },
  define: { __dirname: "import.meta.dirname", __filename: "import.meta.filename" },
} satisfies BuildOptions;

/** Each module that this package exports, with its source's path in the package. */
export function runtimeEntries(): [specifier: string, source: string][] {
  const { exports } = JSON.parse(readPackageFile("package.json")) as { exports: Record<string, string> };
  return Object.entries(exports).flatMap(([entry, built]) => {
    if (!built.startsWith("./build/")) return [];
    const source = built.replace("/build/", "/").replace(/\.js$/, ".ts");
    const names = source.includes("*")
      ? fs.readdirSync(path.join(PACKAGE_ROOT, path.dirname(source))).toSorted()
      : [".ts"];
    return names
      .flatMap((name) => /^([\w-]*)\.ts$/.exec(name)?.[1] ?? [])
      .map((stem): [string, string] => [`toolwright${entry.slice(1).replace("*", stem)}`, source.replace("*", stem)]);
  });
}

/** Puts other code in the place of the imports that `codeFor` knows. What that code imports is left to run time. */
export function replacing(
  name: string,
  filter: RegExp,
  codeFor: (specifier: string, from: OnResolveArgs) => string | undefined,
): Plugin {
  return {
    name,
    setup(bundler) {
      bundler.onResolve({ filter: /./, namespace: name }, (wanted) => ({ path: wanted.path, external: true }));
      bundler.onResolve({ filter }, (wanted) => {
        const code = codeFor(wanted.path, wanted);
        // Its code says which kind of module it is.
        return code === undefined
          ? undefined
          : { path: wanted.path.replace(/\.mjs$/, ""), namespace: name, pluginData: code };
      });
      bundler.onLoad({ filter: /./, namespace: name }, ({ pluginData }) => ({ contents: pluginData as string }));
    },
  };
}

export function realPaths(code: readonly { file: string }[]): Map<string, string> {
  // A thousand files may share a folder.
  const folders = new Map<string, string>();
  const realPathOf = (file: string): string => {
    try {
      if (fs.lstatSync(file).isSymbolicLink()) return fs.realpathSync(file);
    } catch {
      return file;
    }
    const folder = path.dirname(file);
    if (!folders.has(folder)) folders.set(folder, fs.realpathSync(folder));
    return path.join(folders.get(folder)!, path.basename(file));
  };
  return new Map(code.map(({ file }) => [file, realPathOf(file)]));
}

/** Only a file that the bundler finds by itself, as it does an entry point, is read with its tsconfig.json. */
export function entryPointsOf(generated: string, codeFiles: ReadonlyMap<string, string>): string[] {
  return [generated, ...new Set([...codeFiles.values()].filter((file) => fs.existsSync(file)))];
}

/** The files that a relative import may mean. */
export function sourcesOf(folder: string, specifier: string): string[] {
  const file = path.resolve(folder, specifier);
  return [file.replace(/\.([cm]?)js$/, ".$1ts"), file.replace(/\.js$/, ".tsx"), file];
}

/** The bundler waits for each call of a plugin, so the filters pass as little as they can. */
function virtualFiles({ projectDir, standIns, generated, codeFiles }: Bundling): Plugin {
  const namespace = "generated";
  const resolve = ({ path: specifier, resolveDir, namespace: from }: OnResolveArgs): OnResolveResult | undefined => {
    const sources = sourcesOf(resolveDir, specifier);
    // A starting point gives the same chunk now as once it is written.
    const standIn = sources.find((file) => standIns?.has(file));
    if (standIn) return { path: standIn };
    const unwritten = sources.find((file) => generated?.has(file));
    if (unwritten) return { path: shownPath(projectDir, unwritten), namespace };
    // esbuild resolves nothing from a folder that is not on disk yet, and would prefer a stale `a.js` to `a.ts`.
    const code = from === namespace ? sources.find((file) => codeFiles?.has(file)) : undefined;
    return code === undefined ? undefined : { path: codeFiles!.get(code) };
  };
  const load = (file: string): OnLoadResult => ({
    contents: standIns?.get(file) ?? generated!.get(file)!,
    loader: /\.[cm]?tsx?$/.test(file) ? "ts" : "js",
    resolveDir: path.dirname(file),
  });
  return {
    name: "virtual-files",
    setup(bundler) {
      bundler.onResolve({ filter: standIns?.size ? /^(\.\.?\/|\/|\w:)/ : GENERATED_IMPORT }, resolve);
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
