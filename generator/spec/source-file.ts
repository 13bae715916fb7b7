import fs from "node:fs";
import path from "node:path";

import { decodeText, errorCode, errorMessage, toPosix } from "toolwright/internal/compiler";
import { noteInput } from "../shared/inputs.js";

export const MAX_FILE_BYTES = 16 * 1024 * 1024;

/** A place in a file. Lines and columns count from 1. */
export interface Place {
  /** Relative to the project, with forward slashes. */
  file: string;
  line: number;
  column: number;
  length: number;
  /** The text of the line, if the file has any. */
  source?: string;
}

/** A file's text with LF line ends, however it was saved. */
export class SourceFile {
  #lineStarts: number[] | undefined;

  constructor(
    readonly path: string,
    /** The name that diagnostics show. */
    readonly name: string,
    readonly text: string,
  ) {}

  /** What a file means for an entry is in that entry, so its text is no part of a model's data. */
  toJSON(): undefined {}

  placeAt(start: number, end = start + 1): Place {
    const starts = (this.#lineStarts ??= [0, ...Array.from(this.text.matchAll(/\n/g), (match) => match.index + 1)]);
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (starts[middle]! <= start) low = middle;
      else high = middle - 1;
    }
    const source = this.text.slice(starts[low], (starts[low + 1] ?? this.text.length + 1) - 1);
    const column = start - starts[low]! + 1;
    const length = Math.max(1, Math.min(end - start, source.length - column + 1));
    return { file: this.name, line: low + 1, column, length, source };
  }
}

/** Why a file cannot be used, as the end of a sentence that starts with its name. */
export class FileProblem extends Error {
  constructor(
    readonly code: "missing-file" | "too-large" | "bad-file",
    problem: string,
  ) {
    super(problem);
  }
}

export function shownPath(projectDir: string, file: string): string {
  return toPosix(path.relative(projectDir, file)) || ".";
}

/** Throws a `FileProblem`. */
export function readBytes(file: string): Buffer {
  noteInput(file);
  try {
    const stats = fs.statSync(file);
    if (!stats.isFile()) throw new FileProblem("bad-file", "is not a regular file.");
    if (stats.size > MAX_FILE_BYTES) throw new FileProblem("too-large", "is larger than 16 MiB.");
    return fs.readFileSync(file);
  } catch (error) {
    if (error instanceof FileProblem) throw error;
    if (errorCode(error) === "ENOENT") throw new FileProblem("missing-file", "does not exist.");
    throw new FileProblem("bad-file", `cannot be read: ${errorMessage(error)}`);
  }
}

/** Throws a `FileProblem`. */
export function readSource(projectDir: string, file: string): SourceFile {
  const bytes = readBytes(file);
  let text: string;
  try {
    text = decodeText(bytes);
  } catch {
    throw new FileProblem("bad-file", "is neither UTF-8 nor UTF-16. Save it as UTF-8.");
  }
  return new SourceFile(file, shownPath(projectDir, file), text.replace(/\r\n?/g, "\n"));
}

/** The files under a folder, in the same order on every machine. Hidden files and installed packages are left out. */
export function listFiles(folder: string, visited = new Set<string>()): string[] {
  const real = fs.realpathSync(folder);
  if (visited.has(real)) return [];
  visited.add(real);
  noteInput(folder);
  const names = fs.readdirSync(folder).filter((name) => !name.startsWith(".") && name !== "node_modules");
  return names.toSorted().flatMap((name) => {
    const file = path.join(folder, name);
    return isFolder(file) ? listFiles(file, visited) : file;
  });
}

export function isFolder(file: string): boolean {
  try {
    return fs.statSync(file).isDirectory();
  } catch {
    noteInput(file);
    return false;
  }
}
