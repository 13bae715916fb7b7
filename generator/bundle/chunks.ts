// Splits a program into ES modules that share their common code, and are named by their content.
import fs from "node:fs";
import path from "node:path";
import { build, type BuildOptions, type Metafile, type Plugin } from "esbuild";
import { type Content, contentHash } from "../shared/files.js";
import { type Bundling, baseOptions } from "./esbuild.js";

export const CHUNKS_DIR = "dist/chunks";

export interface Chunk extends Content {
  name: string;
  /** The names of the chunks that it may load. */
  imports: string[];
}

export interface ModuleChunk extends Chunk {
  /** The module that it stands for, by its path from the working folder. Shared code has none. */
  source?: string | undefined;
  exports: string[];
  /** It is run, and never imported. */
  isProgram?: boolean;
}

export async function splitModules(
  bundling: Bundling,
  options: BuildOptions,
): Promise<{ chunks: ModuleChunk[]; inputs: Metafile["inputs"] }> {
  const programs = new Map<string, ModuleChunk>();
  const { outputFiles, metafile } = await build({
    ...options,
    ...baseOptions(bundling, [copyPrograms(bundling, programs), ...(options.plugins ?? [])]),
    format: "esm",
    splitting: true,
    outdir: CHUNKS_DIR,
    entryNames: "[name]-[hash]",
    chunkNames: "[name]-[hash]",
    outExtension: { ".js": ".mjs" },
  });
  const modules = outputFiles.map((file) => {
    const name = path.basename(file.path);
    const { entryPoint, imports, exports } = metafile.outputs[`${CHUNKS_DIR}/${name}`]!;
    const isCommonJs = entryPoint !== undefined && metafile.inputs[entryPoint]?.format === "cjs";
    const text = file.text + (isCommonJs ? namedExports(name) : "");
    return {
      name,
      text,
      hash: contentHash(text),
      imports: imports.map((each) => path.posix.basename(each.path)),
      source: entryPoint?.replace(/^generated:/, ""),
      exports,
    };
  });
  return { chunks: [...modules, ...programs.values()], inputs: metafile.inputs };
}

/** A standalone program goes beside the module that looks for it, in place of its packed copy. */
function copyPrograms({ generated }: Bundling, programs: Map<string, ModuleChunk>): Plugin {
  return {
    name: "programs",
    setup: (bundler) =>
      bundler.onResolve({ filter: /^\.\/[\w-]+-[\da-f]{16}\.packed\.mjs$/ }, ({ path: specifier, resolveDir }) => {
        const name = path.posix.basename(specifier).replace(".packed", "");
        const file = path.join(resolveDir, name);
        const text = generated?.get(file) ?? fs.readFileSync(file, "utf8");
        programs.set(name, { name, text, imports: [], exports: [], isProgram: true });
        return { path: `./${name}`, external: true };
      }),
  };
}

/**
 * The chunk of a CommonJS module has only a default export, since the other names are not known until it runs.
 * `import()` resolves with what a module's `then` gives, which can have them all, as in Node.
 */
function namedExports(chunk: string): string {
  return `import __exported from ${JSON.stringify(`./${chunk}`)};
const __then = (resolve) => resolve({ ...__exported, default: __exported });
export { __then as then };
`;
}

/** The chunks that those named may load, with themselves. */
export function reachedFrom(names: Iterable<string>, chunks: readonly Chunk[]): Chunk[] {
  const byName = new Map(chunks.map((chunk) => [chunk.name, chunk]));
  const reached = new Set(names);
  for (const name of reached) for (const imported of byName.get(name)?.imports ?? []) reached.add(imported);
  return [...byName.values()].filter(({ name }) => reached.has(name)).toSorted((a, b) => (a.name < b.name ? -1 : 1));
}
