// What one `generate` leaves for the next. It only saves time: the output is the same without it.
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import url from "node:url";
import { hashOfFiles, hashOfSources } from "../package-parts.js";
import { contentHash, notice, type OutputFile } from "./files.js";

export const CACHE_FILE = "generated/prebuilt/cache.txt";

let compilerHash: string | undefined;

/** A version number would miss an install from git, and a newer release of a library. */
function hashOfCompiler(): string {
  const { resolve } = createRequire(import.meta.url);
  const ownCode = url.fileURLToPath(new URL("..", import.meta.url));
  return (compilerHash ??=
    hashOfSources() + hashOfFiles([ownCode, ...["ajv", "yaml"].map((name) => resolve(`${name}/package.json`))]));
}

/** Lines of text, each under a key that is the hash of all that it was made from. */
export class Cache {
  readonly #earlier = new Map<string, string>();
  readonly #used = new Map<string, string>();

  /** A file that is damaged, or that another compiler wrote, counts as empty. */
  constructor(private readonly projectDir: string) {
    const [, seal, ...lines] = readOrEmpty(path.join(projectDir, CACHE_FILE)).split("\n");
    if (seal !== sealOf(lines)) return;
    for (const line of lines) this.#earlier.set(line.slice(0, line.indexOf(" ")), line.slice(line.indexOf(" ") + 1));
  }

  get(key: string): string | undefined {
    return this.#earlier.get(key);
  }

  /** Only what is kept in this run is there for the next. */
  keep(key: string, line: string): void {
    this.#used.set(key, line);
  }

  /** For an output file whose path is named by all that it is made from. The one on disk is taken if it is unharmed. */
  reuseFile(file: string, make: () => string): string {
    const known = this.get(file);
    const earlier = known && readOrEmpty(path.join(this.projectDir, file));
    const isSound = earlier !== undefined && contentHash(earlier) === known;
    const text = isSound ? earlier : make();
    this.keep(file, isSound ? known : contentHash(text));
    return text;
  }

  get file(): OutputFile {
    const lines = Array.from(this.#used, ([key, line]) => `${key} ${line}`);
    return { path: CACHE_FILE, text: [notice(), sealOf(lines), ...lines].join("\n") };
  }
}

function sealOf(lines: readonly string[]): string {
  return contentHash(hashOfCompiler() + lines.join("\n"));
}

function readOrEmpty(file: string): string {
  try {
    return fs.readFileSync(file, "utf8");
  } catch {
    return "";
  }
}
