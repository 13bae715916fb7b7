// Bundles the whole runtime once, for every project. It is CommonJS, which spares a start Node's ES module loader.
import path from "node:path";
import { type Plugin, transform } from "esbuild";
import { notice } from "../shared/files.js";
import { PackagePart } from "../shared/package-parts.js";
import { type Chunk, splitModules } from "./chunks.js";
import { OWN_PACKAGE, replacing, runtimeEntries } from "./esbuild.js";

export const STARTUP_ENTRY = "toolwright/internal/server";
/** No server needs them, and what they export would weigh on the start. */
const COMPILER_ENTRIES = ["toolwright/internal/compiler", "toolwright/internal/dev"];
/** Loaded as a dozen files, these make Node's path code hot enough to wake its optimiser, which takes 4 MB. */
const CALL_MODULES = /^runtime\/.*\/(calls|call-workspaces|rounded-input\/check)\.ts$/;

export interface BundledRuntime {
  chunks: Chunk[];
  /** By the specifier that imports each. */
  entries: Record<string, { chunk: string; exports: string[] }>;
}

/** esbuild reads TypeScript and packages, but splits only to ES modules, and finely. Rollup regroups those. */
export const bundledRuntime = new PackagePart("runtime", async (): Promise<BundledRuntime> => {
  const sources = runtimeEntries().filter(([specifier]) => !COMPILER_ENTRIES.includes(specifier));
  const { chunks: modules } = await splitModules(OWN_PACKAGE, {
    entryPoints: sources.map(([, source]) => source),
    tsconfigRaw: {},
    // A package's UMD build hides its imports from the bundler.
    mainFields: ["module", "main"],
  });
  const texts = new Map(modules.filter((each) => !each.isProgram).map(({ name, text }) => [`./${name}`, text]));
  const entries = new Map(
    sources.map(([specifier, source]) => [specifier, modules.find((each) => `./${each.source}` === source)!]),
  );
  const idOf = (specifier: string): string => `./${entries.get(specifier)!.name}`;
  const { rollup } = await import("rollup");
  const bundle = await rollup({
    input: Array.from(entries.keys(), idOf),
    external: (id) => !texts.has(id),
    makeAbsoluteExternalsRelative: false,
    preserveEntrySignatures: "allow-extension",
    treeshake: false,
    logLevel: "silent",
    plugins: [
      {
        name: "modules",
        resolveId: (id) => id,
        load: (id) => texts.get(id),
        resolveImportMeta: (name) => (name === "url" ? 'require("node:url").pathToFileURL(__filename).href' : null),
        renderChunk: (code, { moduleIds }) => minify(code, moduleIds.includes(idOf(STARTUP_ENTRY))),
      },
    ],
  });
  const fileNames = ({ name }: { name: string }): string => `${name.replace(/-[\dA-Z]{8}$/, "")}-[hash:16].cjs`;
  const { output } = await bundle.generate({
    format: "cjs",
    // All that a start needs is one file, and what every call needs is another.
    manualChunks: {
      startup: [idOf(STARTUP_ENTRY)],
      calls: modules.filter(({ source }) => CALL_MODULES.test(source ?? "")).map(({ name }) => `./${name}`),
    },
    dynamicImportInCjs: false,
    exports: "named",
    hoistTransitiveImports: false,
    hashCharacters: "hex",
    entryFileNames: fileNames,
    chunkFileNames: fileNames,
  });
  const chunks = output.filter((file) => file.type === "chunk");
  return {
    chunks: [
      ...chunks.map(({ fileName, code, imports, dynamicImports }) => ({
        name: fileName,
        text: code,
        imports: [...imports, ...dynamicImports].map((each) => path.posix.basename(each)),
      })),
      ...modules.filter((each) => each.isProgram),
    ],
    entries: Object.fromEntries(
      Array.from(entries, ([specifier, { exports }]) => [
        specifier,
        { chunk: chunks.find((chunk) => chunk.facadeModuleId === idOf(specifier))!.fileName, exports },
      ]),
    ),
  };
});

/** Handlers, generated modules and the entry all get the one bundled runtime. */
export function linkRuntime({ entries }: BundledRuntime, pathOf: (chunk: string) => string): Plugin {
  return replacing("runtime", /^toolwright\//, (specifier) => {
    const entry = entries[specifier];
    return entry && `export const { ${entry.exports.join(", ")} } = require("${pathOf(entry.chunk)}");`;
  });
}

async function minify(code: string, isStartup: boolean): Promise<string> {
  const minified = await transform(code, {
    format: "cjs",
    target: "node20",
    minifyWhitespace: true,
    minifySyntax: true,
    // Elsewhere, readable stack traces are worth more than the time.
    minifyIdentifiers: isStartup,
    lineLimit: 200,
    banner: `// ${notice()}`,
  });
  return minified.code;
}
