// Bundles generated/server.ts, and all that it imports, into dist/. The entry is CommonJS, which starts faster. All else
// is in files that are named by their content, so that a running server never loads half of a newer build.
import path from "node:path";
import { build, type Plugin } from "esbuild";
import type { Tables } from "../emit/prebuilt.js";
import type { Model } from "../model/model.js";
import type { Cache } from "../shared/cache.js";
import { notice, type OutputFile } from "../shared/files.js";
import { CHUNKS_DIR, type ModuleChunk, reachedFrom } from "./chunks.js";
import { bundleCode } from "./code.js";
import { type Bundling, baseOptions, realPaths, sourcesOf } from "./esbuild.js";
import { compileModules, Linker, LOAD_CALL, runtimeModules } from "./modules.js";
import { bundledRuntime, linkRuntime } from "./runtime.js";
import { storeTables } from "./tables.js";

const MAIN = `import { main } from "toolwright/internal/server";
import { definition } from "./generated/server.js";
main(definition);`;

const PACKAGING: OutputFile[] = [
  { path: "dist/package.json", text: `${JSON.stringify({ description: notice(), type: "commonjs" }, undefined, 2)}\n` },
  { path: "dist/.gitignore", text: `# ${notice()}\n*\n` },
  {
    path: "dist/.npmignore",
    text: `# ${notice()}\n# Without this file, npm would follow .gitignore and pack nothing here.\n`,
  },
];

/** The modules that the entry loads at first use, but for the tables. */
const LAZY =
  /^generated\/((tools|resources|prompts|workers|upstreams|databases)\/|(entries|hooks|schemas)\.ts$|prebuilt\/(index|static|content-\w+)\.mjs$)/;

interface Parts {
  generated: readonly OutputFile[];
  /** The chunks of the handlers, if they have been made already. */
  code?: ModuleChunk[];
  cache?: Cache;
  tables: Tables;
  /** The chunk of each validator's module, by that module's name. They are copied, since bundling them is slow. */
  validatorChunks: ReadonlyMap<string, string>;
}

export interface Dist {
  /** All but the validators. The entry comes last. */
  files: OutputFile[];
  /** False if an export that the specs name was not seen, which a CommonJS module may yet have. */
  hasEveryExport: boolean;
}

export async function bundleDist(model: Model, bundling: Bundling, parts: Parts): Promise<Dist> {
  const runtime = await bundledRuntime.get();
  const tables = storeTables(parts.tables);
  const links = (toChunks: string): Plugin[] => [
    linkRuntime(runtime, (chunk) => toChunks + chunk),
    tables.link(toChunks),
  ];
  const { projectDir } = model;
  const codeFiles = realPaths(model.code);
  const [code, modules] = await Promise.all([
    parts.code ??
      bundleCode({ ...bundling, codeFiles }, [...links("./"), linkMachineCode(parts.validatorChunks)], parts.cache),
    compileModules(
      projectDir,
      parts.generated.filter((file) => LAZY.test(file.path)),
      parts.cache,
    ),
  ]);
  const bySource = new Map(code.map((chunk) => [chunk.source && path.resolve(projectDir, chunk.source), chunk]));
  const chunkOf = (file: string): ModuleChunk | undefined => bySource.get(codeFiles.get(file) ?? "");
  const linker = new Linker(new Map([...modules, ...runtimeModules(runtime)]), (file) => {
    const name = path.posix.basename(file);
    // What is left is a chunk of the runtime, or the copy of an isolated tool, which is never loaded here.
    return parts.validatorChunks.get(name) ?? sourcesOf(projectDir, file).map(chunkOf).find(Boolean)?.name ?? name;
  });

  const { outputFiles, metafile } = await build({
    ...baseOptions(bundling, [...links("./chunks/"), linkLazyModules(linker)]),
    stdin: { contents: MAIN, resolveDir: model.projectDir },
    format: "cjs",
    // One character beyond ASCII would double the size of the whole text in memory.
    charset: "ascii",
    minify: true,
    lineLimit: 200,
    banner: { js: `#!/usr/bin/env node\n// ${notice()}` },
  });
  const imported = Object.values(metafile.outputs)[0]!.imports.map((each) => path.posix.basename(each.path));
  const chunks = [...reachedFrom(imported, [...linker.chunks, ...code, ...runtime.chunks]), ...tables.chunks];
  return {
    files: [
      ...chunks.map(({ name, text, hash }) => ({ path: `${CHUNKS_DIR}/${name}`, text, hash })),
      ...PACKAGING,
      { path: "dist/server.js", text: withRetries(outputFiles[0]!.text, imported) },
    ],
    hasEveryExport: model.code.every(({ file, exportName }) => chunkOf(file)?.exports.includes(exportName)),
  };
}

/** A chunk's name holds its hash, which no text of a spec has. The bundler may have broken the line inside it. */
function withRetries(entry: string, imported: readonly string[]): string {
  return entry.replace(/\bimport\(\s*("[\w./\\\n-]+")/g, (call, literal: string) =>
    imported.includes(path.posix.basename(literal.replace(/"|\\\n/g, ""))) ? LOAD_CALL + literal : call,
  );
}

/** For a handler that imports the server. */
function linkMachineCode(validatorChunks: ReadonlyMap<string, string>): Plugin {
  const namespace = "generated";
  return {
    name: "machine-code",
    setup(bundler) {
      bundler.onResolve({ filter: /^\.\.\/validators\/validate-/, namespace }, (wanted) => ({
        path: `./${validatorChunks.get(path.posix.basename(wanted.path))}`,
        external: true,
      }));
      // An isolated tool's module is a chunk of its own here, so its copy is never loaded.
      bundler.onResolve({ filter: /^\.\.\/prebuilt\/isolated-/, namespace }, () => ({ external: true }));
    },
  };
}

function linkLazyModules(linker: Linker): Plugin {
  return {
    name: "lazy-modules",
    setup: (bundler) =>
      bundler.onResolve({ filter: /^\.\//, namespace: "generated" }, ({ path: specifier, kind }) => {
        const chunk = kind === "dynamic-import" && linker.link(path.posix.join("generated", specifier));
        return chunk ? { path: `./chunks/${chunk}`, external: true } : undefined;
      }),
  };
}
