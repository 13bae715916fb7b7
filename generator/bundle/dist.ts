// Builds dist/. The entry is CommonJS, which starts faster. All else is loaded at first use, from files that are named
// by their content, so that a running server never loads half of a newer build.
import path from "node:path";
import { build, type BuildOptions, type Plugin } from "esbuild";
import { toPosix } from "toolwright/internal/compiler";
import { commandsJson, listingJson, PREBUILT_DIR } from "../emit/prebuilt.js";
import { VALIDATORS_DIR } from "../emit/validators.js";
import { entriesOf, type Model } from "../model/model.js";
import { contentHash, notice, type OutputFile } from "../output/files.js";
import { PACKAGE_ROOT } from "../package-root.js";
import { type Bundling, baseOptions, RUNTIME_DIR, sourcesOf } from "./esbuild.js";

export const CHUNKS_DIR = "dist/chunks";

const ENTRY = `import { main } from "toolwright/internal/server";
import { definition } from "./generated/server.js";
main(definition);`;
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
  const tables = Object.entries({ listing: listingJson(model), commands: commandsJson(model) }).map(([name, json]) => {
    const chunk = `${name}-${contentHash(json)}.json`;
    chunks.set(chunk, json);
    return [path.join(projectDir, PREBUILT_DIR, `${name}.mjs`), chunk] as const;
  });
  const lazyModules = new Map([...tables, ...(await bundleEntries(model, bundling, chunks))]);
  const server = await new StartupBundler(bundling, chunks, lazyModules).bundle("./chunks/", {
    stdin: { contents: ENTRY, sourcefile: "main.js", resolveDir: projectDir },
  });
  return [
    ...Array.from(chunks, ([name, text]) => ({ path: `${CHUNKS_DIR}/${name}`, text })),
    {
      path: "dist/package.json",
      text: `${JSON.stringify({ description: notice(), type: "commonjs" }, undefined, 2)}\n`,
    },
    { path: "dist/.gitignore", text: `# ${notice()}\n*\n` },
    {
      path: "dist/.npmignore",
      text: `# ${notice()}\n# Without this file, npm would follow .gitignore and pack nothing here.\n`,
    },
    { path: "dist/server.js", text: `#!/usr/bin/env node\n${server}` },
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

/** Bundles the entry, and each part of the runtime that it imports lazily, as CommonJS files that stand alone. */
class StartupBundler {
  readonly #built = new Map<string, Promise<string>>();

  constructor(
    private readonly bundling: Bundling,
    private readonly chunks: Map<string, string>,
    private readonly lazyModules: ReadonlyMap<string, string>,
  ) {}

  /** `toChunks` leads from the bundled file to the chunks. */
  async bundle(toChunks: string, entry: BuildOptions): Promise<string> {
    const options = baseOptions(this.bundling, [this.#lazyImports(toChunks)]);
    const { outputFiles } = await build({
      ...entry,
      ...options,
      format: "cjs",
      tsconfigRaw: {},
      // A package's UMD build hides its imports from the bundler.
      mainFields: ["module", "main"],
      minifyWhitespace: true,
      minifySyntax: true,
      lineLimit: 200,
      banner: { js: `// ${notice()}` },
    });
    return outputFiles[0]!.text;
  }

  #lazyImports(toChunks: string): Plugin {
    return {
      name: "lazy-imports",
      setup: (bundler) => {
        bundler.onResolve({ filter: /^\./ }, async ({ path: specifier, kind, resolveDir, namespace }) => {
          if (namespace === "required") return { path: specifier, external: true };
          if (kind !== "dynamic-import") return undefined;
          const sources = sourcesOf(resolveDir, specifier);
          const lazyModule = sources.map((source) => this.lazyModules.get(source)).find(Boolean);
          if (lazyModule?.endsWith(".mjs")) return { path: toChunks + lazyModule, external: true };
          // `require` spares the start the cost of Node's ES module loader.
          return { path: toChunks + (lazyModule ?? (await this.#runtimeChunk(sources[0]!))), namespace: "required" };
        });
        bundler.onLoad({ filter: /./, namespace: "required" }, ({ path: chunk }) => ({
          contents: `${chunk.endsWith(".json") ? "export default" : "module.exports ="} require(${JSON.stringify(chunk)});`,
        }));
      },
    };
  }

  #runtimeChunk(file: string): Promise<string> {
    if (!this.#built.has(file)) this.#built.set(file, this.#buildChunk(file));
    return this.#built.get(file)!;
  }

  async #buildChunk(file: string): Promise<string> {
    const text = await this.bundle("./", { entryPoints: [file] });
    const name = `${toPosix(path.relative(RUNTIME_DIR, file)).replace(/\.ts$/, "").replaceAll("/", "-")}-${contentHash(text)}.cjs`;
    this.chunks.set(name, text);
    return name;
  }
}
