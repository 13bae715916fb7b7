// Bundles handlers, and all else that entries import, as ES modules that share their common code.
import path from "node:path";
import type { Plugin } from "esbuild";
import { importsOf } from "../emit/entry-definition.js";
import { specifier } from "../emit/code.js";
import { ENTRY_FOLDER, specifierOf } from "../emit/loaders.js";
import { entriesOf, type Model } from "../model/model.js";
import { notice } from "../shared/files.js";
import { type Bundling, baseOptions, buildDuring } from "./esbuild.js";

export const CHUNKS_DIR = "dist/chunks";
export const STATIC_FILES = "../prebuilt/static.mjs";

/** Bundled CommonJS packages expect these. */
const ESM_PRELUDE = `import { createRequire as __createRequire } from "node:module";
const require = __createRequire(import.meta.url);`;
const INDEX = "<stdin>";

export interface CodeChunks {
  /** By name. */
  texts: Map<string, string>;
  /** The chunk for each specifier, as an entry's module in generated/ writes it. */
  names: Map<string, string>;
  /** False if an export that the specs name was not seen, which a CommonJS module may yet have. */
  hasEveryExport: boolean;
}

/** A handler may import the generated server. Its validators are copied as they are, since bundling them is slow. */
const compiledValidators: Plugin = {
  name: "compiled-validators",
  setup: (bundler) =>
    bundler.onResolve({ filter: /^\.\/validate-\w+\.mjs$/ }, (wanted) => ({ path: wanted.path, external: true })),
};

/** `meanwhile` is called once, whether the code is sound or not. */
export async function bundleCode(
  model: Model,
  bundling: Bundling,
  meanwhile: () => Promise<unknown>,
): Promise<CodeChunks> {
  const wanted = wantedModules(model, bundling);
  // Each dynamic import becomes a chunk. The module that holds them is left out of the result.
  const contents = Array.from(wanted.values(), (target) => `import(${JSON.stringify(target)});`).join("\n");
  const { outputFiles, metafile } = await buildDuring(
    {
      ...baseOptions(bundling, [compiledValidators]),
      stdin: { contents, resolveDir: model.projectDir },
      format: "esm",
      splitting: true,
      sourcemap: "inline",
      sourcesContent: false,
      outdir: CHUNKS_DIR,
      chunkNames: "[name]-[hash]",
      outExtension: { ".js": ".mjs" },
      banner: { js: `// ${notice()}\n${ESM_PRELUDE}` },
      define: { __dirname: "import.meta.dirname", __filename: "import.meta.filename" },
    },
    meanwhile,
  );
  const sources = new Map(metafile.inputs[INDEX]!.imports.map((each) => [each.original ?? each.path, each.path]));
  const chunks = new Map(
    Object.entries(metafile.outputs).map(([file, { entryPoint, exports }]) => [
      entryPoint,
      { name: path.basename(file), exports },
    ]),
  );
  const chunkOf = (written: string): { name: string; exports: string[] } => {
    const source = sources.get(wanted.get(written)!);
    if (source && chunks.has(source)) return chunks.get(source)!;
    throw new Error(
      `${wanted.get(written)} must be bundled, but "server.external" matches it. List only packages there.`,
    );
  };
  const texts = new Map(outputFiles.map((file) => [path.basename(file.path), file.text]));
  texts.delete(chunks.get(INDEX)!.name);
  return {
    texts,
    names: new Map(Array.from(wanted.keys(), (written) => [written, chunkOf(written).name])),
    hasEveryExport: model.code.every((code) => chunkOf(specifierOf(model, code)).exports.includes(code.exportName)),
  };
}

/** From each specifier to one that the bundler finds from the project's folder. */
function wantedModules(model: Model, { standIns }: Bundling): Map<string, string> {
  const imported = [
    ...entriesOf(model).flatMap((entry) => importsOf(entry).map(([, from]) => from)),
    ...model.workers.map(({ slug }) => `../${slug}.js`),
    ...(model.server.staticFiles ? [STATIC_FILES] : []),
  ];
  const wanted = new Map(
    imported.map((from) => [from, from.startsWith(".") ? `./${path.posix.join(ENTRY_FOLDER, from)}` : from]),
  );
  // Only a relative path can lead to a file that is not written yet.
  for (const code of model.code)
    wanted.set(specifierOf(model, code), standIns?.has(code.file) ? specifier(model.projectDir, code.file) : code.file);
  return wanted;
}
