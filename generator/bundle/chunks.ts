// Splits a program into ES modules that share their common code, and are named by their content.
import path from "node:path";
import { build } from "esbuild";
import type { Options } from "./esbuild.js";

export const CHUNKS_DIR = "dist/chunks";

export interface Chunk {
  name: string;
  text: string;
  /** The names of the chunks that it may load. */
  imports: string[];
}

export interface ModuleChunk extends Chunk {
  /** The module that it stands for, by its path from the working folder. Shared code has none. */
  source: string | undefined;
  exports: string[];
}

export async function splitModules(options: Options): Promise<ModuleChunk[]> {
  const { outputFiles, metafile } = await build({
    ...options,
    format: "esm",
    splitting: true,
    outdir: CHUNKS_DIR,
    entryNames: "[name]-[hash]",
    chunkNames: "[name]-[hash]",
    outExtension: { ".js": ".mjs" },
  });
  return outputFiles.map((file) => {
    const name = path.basename(file.path);
    const { entryPoint, imports, exports } = metafile.outputs[`${CHUNKS_DIR}/${name}`]!;
    const isCommonJs = entryPoint !== undefined && metafile.inputs[entryPoint]?.format === "cjs";
    return {
      name,
      text: file.text + (isCommonJs ? namedExports(name) : ""),
      imports: imports.map((each) => path.posix.basename(each.path)),
      source: entryPoint?.replace(/^generated:/, ""),
      exports,
    };
  });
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
  return chunks.filter(({ name }) => reached.has(name));
}
