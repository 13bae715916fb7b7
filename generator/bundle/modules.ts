// Makes a chunk of each module of generated/ that is loaded at first use. Each is compiled alone, with marks in place of
// its imports, so that it is compiled again only when its own text changes. Linking then puts in the chunks' names.
import path from "node:path";
import { build, type Plugin } from "esbuild";
import { LOAD_CHUNK } from "toolwright/internal/compiler";
import type { Cache } from "../shared/cache.js";
import { contentHash, hashOf, notice, type OutputFile } from "../shared/files.js";
import type { Chunk } from "./chunks.js";
import { baseOptions, ESM_OPTIONS } from "./esbuild.js";
import type { BundledRuntime } from "./runtime.js";

/** Takes the place of `import(`, so that a module which failed to load is tried again. An isolated process needs none. */
export const LOAD_CALL = `(globalThis[Symbol.for("${LOAD_CHUNK}")] ?? ((load, file) => load(file)))((file) => import(file), `;

const NAMESPACE = "generated";
/** The bundler's time and memory grow with the square of its entry points. */
const MOST_AT_ONCE = 500;

/** By each module's path. Its code is cut at its imports: every second part is one, as a path in the project or a chunk's name. */
export type CompiledModules = ReadonlyMap<string, readonly string[]>;

export async function compileModules(
  projectDir: string,
  files: readonly OutputFile[],
  cache?: Cache,
): Promise<CompiledModules> {
  const keyOf = (file: OutputFile): string => `${hashOf(file)} ${file.path}`;
  const compiled = new Map<string, string[]>();
  const missing: OutputFile[] = [];
  for (const file of files) {
    const earlier = cache?.get(keyOf(file)) as string[] | undefined;
    if (earlier) compiled.set(file.path, earlier);
    else missing.push(file);
  }
  for (let start = 0; start < missing.length; start += MOST_AT_ONCE) {
    for (const [file, parts] of await compileTogether(projectDir, missing.slice(start, start + MOST_AT_ONCE))) {
      compiled.set(file.path, parts);
      cache?.keep(keyOf(file), parts);
    }
  }
  return compiled;
}

async function compileTogether(projectDir: string, files: readonly OutputFile[]): Promise<[OutputFile, string[]][]> {
  // No text holds a hash of itself, so nothing that a user wrote can pass for a mark.
  const mark = `./${contentHash(files.map(hashOf).join())}-`;
  const marked = (target: string): string => mark + Buffer.from(target).toString("hex");
  const byPath = new Map(files.map((file) => [file.path, file]));
  const alone: Plugin = {
    name: "alone",
    setup(bundler) {
      // With a plain path, the bundler would prefer an old file on the disk.
      bundler.onResolve({ filter: /^#\d+$/ }, (entry) => ({
        path: files[Number(entry.path.slice(1))]!.path,
        namespace: NAMESPACE,
      }));
      bundler.onResolve({ filter: /./, namespace: NAMESPACE }, ({ path: specifier, importer }) => {
        const target = specifier.startsWith(".") ? path.posix.join(importer, "..", specifier) : specifier;
        return { path: marked(target), external: true };
      });
      bundler.onLoad({ filter: /./, namespace: NAMESPACE }, ({ path: file }) => ({
        contents: byPath.get(file)!.text,
        loader: file.endsWith(".ts") ? "ts" : "js",
      }));
    },
  };
  const { outputFiles } = await build({
    ...baseOptions({ projectDir, external: [] }),
    banner: { js: `// ${notice()}` },
    plugins: [alone],
    entryPoints: files.map((_, index) => ({ in: `#${index}`, out: String(index) })),
    outdir: "out",
    format: "esm",
    // The modules share nothing, but this has them all written in one pass.
    splitting: true,
    metafile: false,
  });
  return outputFiles.map((output) => {
    const file = files[Number.parseInt(path.basename(output.path))]!;
    const [first, ...others] = output.text.split(mark);
    const parts = others.flatMap((part) => {
      const end = part.indexOf('"');
      return [Buffer.from(part.slice(0, end), "hex").toString(), part.slice(end)];
    });
    return [file, [first!, ...parts]];
  });
}

/** For each entry of the runtime, which is CommonJS, the ES module that stands for it. */
export function runtimeModules({ entries }: BundledRuntime): CompiledModules {
  return new Map(
    Object.entries(entries).map(([specifier, { chunk, exports }]) => [
      specifier,
      [`${ESM_OPTIONS.banner.js}\nexport const { ${exports.join(", ")} } = require("`, chunk, '");\n'],
    ]),
  );
}

export class Linker {
  readonly #chunks = new Map<string, Chunk>();

  /** `otherChunk` names the chunk of an import that is no generated module. */
  constructor(
    private readonly modules: CompiledModules,
    private readonly otherChunk: (file: string) => string,
  ) {}

  get chunks(): Chunk[] {
    return [...this.#chunks.values()];
  }

  /** The name of a generated module's chunk, by the path that imports it. */
  link(imported: string): string | undefined {
    const file = imported.replace(/\.js$/, ".ts");
    const parts = this.modules.get(file);
    if (!parts) return undefined;
    if (!this.#chunks.has(file)) {
      const imports: string[] = [];
      const linked = parts.map((part, index) => {
        if (index % 2 === 0) return index === parts.length - 1 ? part : part.replace(/\bimport\("$/, `${LOAD_CALL}"`);
        imports.push(this.link(part) ?? this.otherChunk(part));
        return `./${imports.at(-1)}`;
      });
      const text = linked.join("");
      const hash = contentHash(text);
      this.#chunks.set(file, { name: `${path.posix.parse(file).name}-${hash}.mjs`, text, hash, imports });
    }
    return this.#chunks.get(file)!.name;
  }
}
