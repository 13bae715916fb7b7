// What one `generate` leaves for the next. It only saves time: the output is the same without it.
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import url from "node:url";
import { hashOfFiles, hashOfSources } from "./package-parts.js";
import { contentHash, notice, type OutputFile } from "./files.js";

/** It is a module, like all else there that git ignores. */
export const CACHE_FILE = "generated/prebuilt/cache.mjs";
const EXPORT = "export default ";

let compilerHash: string | undefined;

/** A version number would miss an install from git, and a newer release of a library. */
function hashOfCompiler(): string {
  const { resolve } = createRequire(import.meta.url);
  const ownCode = url.fileURLToPath(new URL("..", import.meta.url));
  return (compilerHash ??=
    hashOfSources() + hashOfFiles([ownCode, ...["ajv", "yaml"].map((name) => resolve(`${name}/package.json`))]));
}

/** Texts, each under a key that is the hash of all that it was made from. */
export class Cache {
  readonly #earlier: ReadonlyMap<string, string>;
  readonly #used = new Map<string, string>();

  /** A file that is damaged, or that another compiler wrote, counts as empty. */
  constructor(private readonly projectDir: string) {
    const [, seal, code = ""] = readOrEmpty(path.join(projectDir, CACHE_FILE)).split("\n");
    this.#earlier = new Map(
      seal === checksumLine(code) ? (JSON.parse(code.slice(EXPORT.length)) as [string, string][]) : [],
    );
  }

  get(key: string): string | undefined {
    return this.#earlier.get(key);
  }

  /** Only what is kept in this run is there for the next. */
  keep(key: string, text: string): string {
    this.#used.set(key, text);
    return text;
  }

  reuse(key: string, make: () => string): string {
    return this.keep(key, this.get(key) ?? make());
  }

  /** For a text that is an output file too: the one on disk, if it is what was kept under the key. */
  takeFile(key: string, file: string): string | undefined {
    const known = this.get(key);
    const earlier = known && readOrEmpty(path.join(this.projectDir, file));
    if (earlier === undefined || contentHash(earlier) !== known) return undefined;
    this.keep(key, known);
    return earlier;
  }

  keepFile(key: string, text: string): void {
    this.keep(key, contentHash(text));
  }

  get file(): OutputFile {
    // The order in which texts were kept depends on which were found.
    const code = EXPORT + JSON.stringify([...this.#used].toSorted(([a], [b]) => (a < b ? -1 : 1)));
    return { path: CACHE_FILE, text: `// ${notice()}\n${checksumLine(code)}\n${code}\n` };
  }
}

function checksumLine(code: string): string {
  return `// ${contentHash(hashOfCompiler() + code)}`;
}

function readOrEmpty(file: string): string {
  try {
    return fs.readFileSync(file, "utf8");
  } catch {
    return "";
  }
}
