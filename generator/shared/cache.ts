// What one `generate` leaves for the next. It only saves time: the output is the same without it.
import { createHash } from "node:crypto";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import url from "node:url";
import { type Content, contentHash, type FileInParts, hashOf, notice, type OutputFile } from "./files.js";
import { stateOf } from "./inputs.js";
import { hashOfFiles, hashOfSources } from "./package-parts.js";

/** It is a module, like all else there that git ignores. */
export const CACHE_FILE = "generated/prebuilt/cache.mjs";
/** The checksum of all before it follows. */
const CLOSING = "};\n// ";
const CHECKSUM = "sha256";
const PART_LENGTH = 1 << 18;
const LIBRARIES = ["ajv", "esbuild", "handlebars", "ts-morph", "yaml"];
const WRITTEN = "written";

let compilerHash: string | undefined;

/** A version number would miss an install from git, and a newer release of a library. */
function hashOfCompiler(): string {
  const { resolve } = createRequire(import.meta.url);
  const ownCode = url.fileURLToPath(new URL("..", import.meta.url));
  return (compilerHash ??=
    hashOfSources() + hashOfFiles([ownCode, ...LIBRARIES.map((name) => resolve(`${name}/package.json`))]));
}

/** It has one or both. Each is made from the other only when it is needed. */
interface Kept {
  value?: unknown;
  json?: string;
  isInMemoryOnly?: true;
}

/** JSON data, each value under a key that stands for all that it was made from. No value may be changed. */
export class Cache {
  #earlier: Map<string, Kept>;
  #used = new Map<string, Kept>();
  #isSaved = true;
  #saves = 0;
  /** The hash and state of each file that the last run left. */
  #written: Map<string, string> | undefined;
  /** Those that this run has found untouched. */
  #untouched = new Map<string, string>();

  constructor(private readonly projectDir: string) {
    this.#earlier = parse(readOrEmpty(path.join(projectDir, CACHE_FILE)));
  }

  /** Only what a run gets or keeps is there for the next. */
  get(key: string): unknown {
    const kept = this.#used.get(key) ?? this.#earlier.get(key);
    if (!kept) return undefined;
    this.#used.set(key, kept);
    return (kept.value ??= JSON.parse(kept.json!));
  }

  keep<T>(key: string, value: T): T {
    this.#used.set(key, { value });
    return value;
  }

  reuse<T>(key: string, make: () => T): T {
    return (this.get(key) as T | undefined) ?? this.keep(key, make());
  }

  /** For a value that is as quick to make as to read from the disk. */
  reuseInMemory<T>(key: string, make: () => T): T {
    if (this.get(key) === undefined) this.#used.set(key, { value: make(), isInMemoryOnly: true });
    return this.get(key) as T;
  }

  /** For a large text that is an output file too. It is read only if it is asked for, or the file has been touched. */
  takeFile(key: string, file: string): Content | undefined {
    const hash = this.get(key) as string | undefined;
    if (hash === undefined) return undefined;
    const read = (): string => readOrEmpty(path.join(this.projectDir, file));
    if (this.isWritten(file, hash))
      return {
        hash,
        get text() {
          return read();
        },
      };
    const text = read();
    return contentHash(text) === hash ? { hash, text } : undefined;
  }

  keepFile(key: string, content: Content): void {
    this.keep(key, hashOf(content));
  }

  /** Whether the last run left this content in the file, and nothing has touched it since. */
  isWritten(file: string, hash: string): boolean {
    const known = this.#lastRecordOf(file);
    if (!known?.startsWith(hash)) return false;
    if (this.#untouched.has(file)) return true;
    if (known !== this.#recordOf(file, hash)) return false;
    this.#untouched.set(file, known);
    return true;
  }

  /** Whether the last run left other content in the file, and nothing has touched it since. */
  isOutdated(file: string, hash: string): boolean {
    const known = this.#lastRecordOf(file);
    return known !== undefined && !known.startsWith(hash) && known === this.#recordOf(file, known.split(" ")[0]!);
  }

  /** Forgets what a failed run kept, which may rest on an error. */
  begin(): void {
    this.#used = new Map();
    this.#written = undefined;
    this.#untouched = new Map();
  }

  /** Ends a run that has put these files on the disk, or found them there. */
  commit(files: readonly OutputFile[]): void {
    const changed = files.filter((file) => !this.isWritten(file.path, hashOf(file)));
    for (const file of changed) this.#untouched.set(file.path, this.#recordOf(file.path, hashOf(file)));
    if (changed.length > 0) this.keep(WRITTEN, [...this.#untouched]);
    for (const [key, kept] of this.#used) this.#isSaved &&= kept.isInMemoryOnly || this.#earlier.get(key) === kept;
    this.#earlier = this.#used;
    this.begin();
  }

  /** The file for the next process, unless it has been given since the last change. It may be large, so it is in parts. */
  unsavedFile(): FileInParts | undefined {
    if (this.#isSaved) return undefined;
    this.#isSaved = true;
    // Only a cache that is saved again and again repays the memory for its JSON.
    const keepsJson = this.#saves++ > 0;
    return { path: CACHE_FILE, parts: withChecksum(partsOf(this.#earlier, keepsJson)) };
  }

  #lastRecordOf(file: string): string | undefined {
    return (this.#written ??= new Map(this.get(WRITTEN) as [string, string][] | undefined)).get(file);
  }

  #recordOf(file: string, hash: string): string {
    return `${hash} ${stateOf(`${this.projectDir}/${file}`)}`;
  }
}

function* partsOf(entries: Map<string, Kept>, keepsJson: boolean): Generator<string> {
  let part = opening();
  for (const [key, kept] of entries) {
    if (kept.isInMemoryOnly) continue;
    const json = kept.json ?? JSON.stringify(kept.value);
    if (keepsJson) kept.json = json;
    part += `${JSON.stringify(key)}:\t${json},\n`;
    if (part.length < PART_LENGTH) continue;
    yield part;
    part = "";
  }
  yield part;
}

function* withChecksum(parts: Iterable<string>): Generator<string> {
  const hash = createHash(CHECKSUM);
  for (const part of parts) {
    hash.update(part);
    yield part;
  }
  yield CLOSING + hash.digest("hex");
}

/** A file that is damaged, or that another compiler wrote, counts as empty. */
function parse(text: string): Map<string, Kept> {
  if (text === "" || !text.startsWith(opening())) return new Map();
  const body = text.slice(0, text.lastIndexOf(CLOSING));
  if (text.slice(body.length) !== CLOSING + createHash(CHECKSUM).update(body).digest("hex")) return new Map();
  const lines = body.slice(opening().length).split("\n").slice(0, -1);
  return new Map(
    lines.map((line) => {
      const tab = line.indexOf("\t");
      return [JSON.parse(line.slice(0, tab - 1)) as string, { json: line.slice(tab + 1, -1) }];
    }),
  );
}

function opening(): string {
  return `// ${notice()}\n// ${hashOfCompiler()}\nexport default {\n`;
}

function readOrEmpty(file: string): string {
  try {
    return fs.readFileSync(file, "utf8");
  } catch {
    return "";
  }
}
