// Bundles generated/server.ts, and all that it imports, into dist/. The entry is CommonJS, which starts faster. All else
// is in files that are named by their content, so that a running server never loads half of a newer build.
import path from "node:path";
import { build, type Plugin } from "esbuild";
import type { Tables } from "../emit/prebuilt.js";
import type { Model } from "../model/model.js";
import { notice, type OutputFile } from "../shared/files.js";
import { shownPath } from "../spec/source-file.js";
import { CHUNKS_DIR, type ModuleChunk, reachedFrom, splitModules } from "./chunks.js";
import { type Bundling, baseOptions, ESM_OPTIONS, entryPointsOf, realPaths, replacing, sourcesOf } from "./esbuild.js";
import { type BundledRuntime, bundledRuntime } from "./runtime.js";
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

interface Parts {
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
  const links = (toChunks: string): Plugin[] => [linkRuntime(runtime, toChunks), tables.link(toChunks)];
  const codeFiles = realPaths(model.code);
  const modules = await splitModules(
    { ...bundling, codeFiles },
    {
      ...ESM_OPTIONS,
      plugins: [...links("./"), linkMachineCode(parts.validatorChunks)],
      entryPoints: entryPointsOf("./generated/server.ts", codeFiles),
      sourcemap: "inline",
      sourcesContent: false,
    },
  );
  const bySource = new Map(modules.map((chunk) => [chunk.source, chunk]));
  const chunkOf = (file: string): ModuleChunk | undefined => bySource.get(shownPath(model.projectDir, file));

  const { outputFiles, metafile } = await build({
    ...baseOptions(bundling, [...links("./chunks/"), linkLazyModules(chunkOf)]),
    stdin: { contents: MAIN, resolveDir: model.projectDir },
    format: "cjs",
    // One character beyond ASCII would double the size of the whole text in memory.
    charset: "ascii",
    minify: true,
    lineLimit: 200,
    banner: { js: `#!/usr/bin/env node\n// ${notice()}` },
  });
  const imported = Object.values(metafile.outputs)[0]!.imports.map((each) => path.posix.basename(each.path));
  const chunks = [...reachedFrom(imported, [...modules, ...runtime.chunks]), ...tables.chunks];
  return {
    files: [
      ...chunks.map(({ name, text }) => ({ path: `${CHUNKS_DIR}/${name}`, text })),
      ...PACKAGING,
      { path: "dist/server.js", text: outputFiles[0]!.text },
    ],
    hasEveryExport: model.code.every((code) => chunkOf(codeFiles.get(code.file)!)?.exports.includes(code.exportName)),
  };
}

/** Handlers, generated modules and the entry all get the one bundled runtime. */
function linkRuntime({ entries }: BundledRuntime, toChunks: string): Plugin {
  return replacing("runtime", /^toolwright\//, (specifier) => {
    const entry = entries[specifier];
    return entry && `export const { ${entry.exports.join(", ")} } = require("${toChunks}${entry.chunk}");`;
  });
}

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

function linkLazyModules(chunkOf: (file: string) => ModuleChunk | undefined): Plugin {
  return {
    name: "lazy-modules",
    setup: (bundler) =>
      bundler.onResolve({ filter: /^\.\//, namespace: "generated" }, ({ path: specifier, kind, resolveDir }) => {
        const chunk = kind === "dynamic-import" && sourcesOf(resolveDir, specifier).map(chunkOf).find(Boolean);
        return chunk ? { path: `./chunks/${chunk.name}`, external: true } : undefined;
      }),
  };
}
