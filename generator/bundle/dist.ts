// Builds dist/. The entry is CommonJS, which starts faster. All else is loaded at first use, from files that are named
// by their content, so that a running server never loads half of a newer build.
import path from "node:path";
import { build, type Plugin } from "esbuild";
import { catalogOf } from "../emit/catalog.js";
import { commandsJson, listingJson, PREBUILT_DIR } from "../emit/prebuilt.js";
import { VALIDATORS_DIR } from "../emit/validators.js";
import { entriesOf, type Model } from "../model/model.js";
import { contentHash, notice, type OutputFile } from "../output/files.js";
import { PACKAGE_ROOT } from "../package-root.js";
import { siteAssets } from "../site/assets.js";
import { type Bundling, baseOptions, RUNTIME_DIR } from "./esbuild.js";
import { bundleEntry } from "./startup.js";

export const CHUNKS_DIR = "dist/chunks";

/** Bundled CommonJS packages expect these. */
const ESM_PRELUDE = `import { createRequire as __createRequire } from "node:module";
const require = __createRequire(import.meta.url);`;
const COMPILED_VALIDATOR = /^(validate|support)-\w+\.mjs$/;

/** The helpers that validators import. */
export async function bundleValidatorSupport(): Promise<string> {
  const options = baseOptions({ projectDir: PACKAGE_ROOT, external: [], files: new Map() });
  const entryPoints = [path.join(RUNTIME_DIR, "internal/validation.ts")];
  const { outputFiles } = await build({
    ...options,
    entryPoints,
    format: "esm",
    minify: true,
    banner: { js: `// ${notice()}` },
  });
  return outputFiles[0]!.text;
}

/** `sources` are the files of `generated/`, and the starting points for missing handlers. */
export async function bundleDist(model: Model, sources: readonly OutputFile[]): Promise<OutputFile[]> {
  const { projectDir } = model;
  const files = new Map(sources.map((file) => [path.join(projectDir, file.path), file.text]));
  const bundling = { projectDir, external: model.server.external, files };
  const chunks = new Map<string, string>();
  for (const { path: file, text } of sources) {
    if (file.startsWith(VALIDATORS_DIR) && COMPILED_VALIDATOR.test(path.basename(file)))
      chunks.set(path.basename(file), text);
  }
  const tables = Object.entries({
    listing: listingJson(model),
    commands: commandsJson(model),
    catalog: JSON.stringify(catalogOf(model)),
    site: JSON.stringify({ $comment: notice(), ...(await siteAssets()) }),
  }).map(([name, json]) => {
    const chunk = `${name}-${contentHash(json)}.json`;
    chunks.set(chunk, json);
    return [path.join(projectDir, PREBUILT_DIR, `${name}.mjs`), chunk] as const;
  });
  const lazyModules = new Map([...tables, ...(await bundleEntries(model, bundling, chunks))]);
  const server = await bundleEntry(bundling, lazyModules);
  return [
    ...[...chunks, ...server.chunks].map(([name, text]) => ({ path: `${CHUNKS_DIR}/${name}`, text })),
    {
      path: "dist/package.json",
      text: `${JSON.stringify({ description: notice(), type: "commonjs" }, undefined, 2)}\n`,
    },
    { path: "dist/.gitignore", text: `# ${notice()}\n*\n` },
    {
      path: "dist/.npmignore",
      text: `# ${notice()}\n# Without this file, npm would follow .gitignore and pack nothing here.\n`,
    },
    { path: "dist/server.js", text: `#!/usr/bin/env node\n${server.text}` },
  ];
}

/** Tools, resources, prompts and their handlers, as ES modules that share their common code. Returns each one's chunk. */
async function bundleEntries(
  model: Model,
  bundling: Bundling,
  chunks: Map<string, string>,
): Promise<Map<string, string>> {
  const { projectDir } = bundling;
  const modules = [
    ...[...entriesOf(model), ...model.workers].map(({ slug }) => `generated/${slug}.ts`),
    ...(model.server.staticFiles ? [`${PREBUILT_DIR}/static.mjs`] : []),
  ];
  const compiledValidators: Plugin = {
    name: "compiled-validators",
    setup(bundler) {
      // They are copied as they are, since passing them through the bundler is slow.
      bundler.onResolve({ filter: /^\.\/validate-\w+\.mjs$/ }, ({ path: specifier }) => ({
        path: specifier,
        external: true,
      }));
    },
  };
  const { outputFiles, metafile } = await build({
    ...baseOptions(bundling, [compiledValidators]),
    entryPoints: modules.map((file) => `./${file}`),
    format: "esm",
    splitting: true,
    sourcemap: "inline",
    sourcesContent: false,
    outdir: CHUNKS_DIR,
    entryNames: "[name]-[hash]",
    chunkNames: "[name]-[hash]",
    outExtension: { ".js": ".mjs" },
    banner: { js: `// ${notice()}\n${ESM_PRELUDE}` },
    define: { __dirname: "import.meta.dirname", __filename: "import.meta.filename" },
  });
  for (const file of outputFiles) chunks.set(path.basename(file.path), file.text);
  const outputs = Object.entries(metafile.outputs).filter(([, { entryPoint }]) => entryPoint !== undefined);
  return new Map(outputs.map(([file, { entryPoint }]) => [path.resolve(projectDir, entryPoint!), path.basename(file)]));
}
