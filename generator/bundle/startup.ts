// Bundles the runtime's start-up path, and each part that it imports lazily, as CommonJS files that stand alone.
import path from "node:path";
import { build, type BuildOptions, type Plugin } from "esbuild";
import { toPosix } from "toolwright/internal/compiler";
import { contentHash, notice } from "../shared/files.js";
import { PackagePart } from "../shared/package-parts.js";
import { baseOptions, OWN_PACKAGE, RUNTIME_DIR, sourcesOf } from "./esbuild.js";

const GAP = "DEFINITION_OF_THE_SERVER";
const ENTRY = `import { main } from "toolwright/internal/server";
main(${GAP});`;

interface BundledRuntime {
  /** `dist/server.js`, before and after the expression that defines the server. */
  entry: string[];
  chunks: [name: string, text: string][];
}

type Chunk = BundledRuntime["chunks"][number];

/** The bundler would copy every member of a built-in module, at each import. The start-up path needs only defaults. */
const plainBuiltIns: Plugin = {
  name: "plain-built-ins",
  setup(bundler) {
    bundler.onResolve({ filter: /^node:/ }, ({ path: name, namespace }) =>
      namespace === "built-in" ? { path: name, external: true } : { path: name, namespace: "built-in" },
    );
    bundler.onLoad({ filter: /./, namespace: "built-in" }, ({ path: name }) => ({
      contents: `export default require("${name}");`,
    }));
  },
};

export const bundledRuntime = new PackagePart("runtime", async (): Promise<BundledRuntime> => {
  const built = new Map<string, Promise<Chunk>>();
  const buildChunk = async (file: string): Promise<Chunk> => {
    const text = await bundle({ entryPoints: [file] }, "./", chunkOf);
    const stem = toPosix(path.relative(RUNTIME_DIR, file)).replace(/\.ts$/, "").replaceAll("/", "-");
    return [`${stem}-${contentHash(text)}.cjs`, text];
  };
  const chunkOf = (file: string): Promise<Chunk> => built.get(file) ?? built.set(file, buildChunk(file)).get(file)!;
  const stdin = { contents: ENTRY, sourcefile: "main.js", resolveDir: OWN_PACKAGE.projectDir };
  const entry = await bundle({ stdin, minifyIdentifiers: true, plugins: [plainBuiltIns] }, "./chunks/", chunkOf);
  return { entry: entry.split(GAP), chunks: await Promise.all([...built.keys()].toSorted().map(chunkOf)) };
});

/** `toChunks` leads from the bundled file to the chunks. */
async function bundle(
  entry: BuildOptions,
  toChunks: string,
  chunkOf: (file: string) => Promise<Chunk>,
): Promise<string> {
  const lazyImports: Plugin = {
    name: "lazy-imports",
    setup(bundler) {
      bundler.onResolve({ filter: /^\./ }, async ({ path: specifier, kind, resolveDir, namespace }) => {
        if (namespace === "required") return { path: specifier, external: true };
        if (kind !== "dynamic-import") return undefined;
        const [name] = await chunkOf(sourcesOf(resolveDir, specifier)[0]!);
        // `require` spares the start the cost of Node's ES module loader.
        return { path: toChunks + name, namespace: "required" };
      });
      bundler.onLoad({ filter: /./, namespace: "required" }, ({ path: chunk }) => ({
        contents: `module.exports = require(${JSON.stringify(chunk)});`,
      }));
    },
  };
  const { outputFiles } = await build({
    ...entry,
    ...baseOptions(OWN_PACKAGE, [lazyImports, ...(entry.plugins ?? [])]),
    charset: "ascii",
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
