// Bundles the server's entry, and each part of the runtime that it imports lazily, as CommonJS files that stand alone.
import path from "node:path";
import { build, type BuildOptions, type Plugin } from "esbuild";
import { toPosix } from "toolwright/internal/compiler";
import { contentHash, notice } from "../output/files.js";
import { PACKAGE_ROOT } from "../package-root.js";
import { type Bundling, baseOptions, RUNTIME_DIR, sourcesOf } from "./esbuild.js";

const ENTRY = `import { main } from "toolwright/internal/server";
import { definition } from "./generated/server.js";
main(definition);`;

export interface StartupBundle {
  text: string;
  /** The parts of the runtime that it may load, by name. */
  chunks: Map<string, string>;
}

/** They are the same for every project, so one process builds each once. */
const runtimeChunks = new Map<string, Promise<{ name: string; chunks: Map<string, string> }>>();

/** `lazyModules` has the chunk of each generated module that the entry imports lazily. */
export function bundleEntry(bundling: Bundling, lazyModules: ReadonlyMap<string, string>): Promise<StartupBundle> {
  const stdin = { contents: ENTRY, sourcefile: "main.js", resolveDir: bundling.projectDir };
  return bundle(bundling, { stdin }, "./chunks/", lazyModules);
}

/** `toChunks` leads from the bundled file to the chunks. */
async function bundle(
  bundling: Bundling,
  entry: BuildOptions,
  toChunks: string,
  lazyModules: ReadonlyMap<string, string>,
): Promise<StartupBundle> {
  const chunks = new Map<string, string>();
  const runtimeChunk = async (file: string): Promise<string> => {
    if (!runtimeChunks.has(file)) runtimeChunks.set(file, buildRuntimeChunk(file));
    const built = await runtimeChunks.get(file)!;
    for (const [name, text] of built.chunks) chunks.set(name, text);
    return built.name;
  };
  const lazyImports: Plugin = {
    name: "lazy-imports",
    setup(bundler) {
      bundler.onResolve({ filter: /^\./ }, async ({ path: specifier, kind, resolveDir, namespace }) => {
        if (namespace === "required") return { path: specifier, external: true };
        if (kind !== "dynamic-import") return undefined;
        const sources = sourcesOf(resolveDir, specifier);
        const lazyModule = sources.map((source) => lazyModules.get(source)).find(Boolean);
        if (lazyModule?.endsWith(".mjs")) return { path: toChunks + lazyModule, external: true };
        // `require` spares the start the cost of Node's ES module loader.
        return { path: toChunks + (lazyModule ?? (await runtimeChunk(sources[0]!))), namespace: "required" };
      });
      bundler.onLoad({ filter: /./, namespace: "required" }, ({ path: chunk }) => ({
        contents: `${chunk.endsWith(".json") ? "export default" : "module.exports ="} require(${JSON.stringify(chunk)});`,
      }));
    },
  };
  const { outputFiles } = await build({
    ...entry,
    ...baseOptions(bundling, [lazyImports]),
    format: "cjs",
    tsconfigRaw: {},
    // A package's UMD build hides its imports from the bundler.
    mainFields: ["module", "main"],
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    banner: { js: `// ${notice()}` },
  });
  return { text: outputFiles[0]!.text, chunks };
}

async function buildRuntimeChunk(file: string): Promise<{ name: string; chunks: Map<string, string> }> {
  const bundling = { projectDir: PACKAGE_ROOT, external: [], files: new Map() };
  const { text, chunks } = await bundle(bundling, { entryPoints: [file] }, "./", new Map());
  const name = `${toPosix(path.relative(RUNTIME_DIR, file)).replace(/\.ts$/, "").replaceAll("/", "-")}-${contentHash(text)}.cjs`;
  return { name, chunks: chunks.set(name, text) };
}
