// Reads and writes Lisp files so that the bytes which an edit leaves alone come back as they were.
import { isAscii, isUtf8 } from "node:buffer";
import { Lines, parse, type Tree } from "toolwright/parsers/lisp";
import { type ReadOnlyWorkspace, ToolError, type Workspace } from "toolwright/runtime";
import { isGiven } from "./text.js";

export const LARGEST_SOURCE = 16 * 1024 * 1024;
const DECLARES_LATIN_1 = /^(.*\r?\n)?.*coding: *(iso-)?(latin-?1|8859-1)\b/i;

export interface Origin {
  /** Real and absolute. */
  file: string;
  /** As results show it. */
  path: string;
  /** Any bytes are Latin-1, so a file in another single-byte encoding survives too. */
  encoding: "utf8" | "latin1";
  /** A readtable that the caller named. */
  readtable?: string;
}

/** A file's text, parsed at first need. */
export class Source {
  #tree: Tree | undefined;
  #lines: Lines | undefined;

  constructor(
    readonly origin: Origin,
    readonly text: string,
  ) {}

  get tree(): Tree {
    return (this.#tree ??= parse(this.text, { customSyntax: isGiven(this.origin.readtable) }));
  }

  get lines(): Lines {
    return (this.#lines ??= new Lines(this.text));
  }

  get hasCustomSyntax(): boolean {
    return isGiven(this.origin.readtable) || this.tree.syntaxChange !== undefined;
  }

  /** The file as it would be with a range replaced. */
  spliced(start: number, end: number, text: string): Source {
    return new Source(this.origin, this.text.slice(0, start) + text + this.text.slice(end));
  }

  toBytes(): Buffer {
    const { encoding, path } = this.origin;
    const misfit = (encoding === "latin1" ? /[\u{100}-\u{10ffff}]/u : /\p{Surrogate}/u).exec(this.text)?.[0];
    if (misfit === undefined) return Buffer.from(this.text, encoding);
    const name = encoding === "latin1" ? "Latin-1" : "UTF-8";
    const codePoint = misfit.codePointAt(0)!;
    throw new ToolError(
      `"${path}" is in ${name}, which cannot hold ${JSON.stringify(misfit)}. Nothing was written. Write it as (code-char ${codePoint}).`,
      { code: "not-encodable" },
    );
  }
}

export function decodeSource(bytes: Buffer, origin: Omit<Origin, "encoding">): Source {
  const isLatin1 = isAscii(bytes) ? DECLARES_LATIN_1.test(bytes.toString("latin1", 0, 300)) : !isUtf8(bytes);
  const encoding = isLatin1 ? "latin1" : "utf8";
  return new Source({ ...origin, encoding }, bytes.toString(encoding));
}

/** Why the source tools cannot take a file at all. */
export function whyNotSource(bytes: Buffer, path: string): ToolError | undefined {
  if (bytes.length > LARGEST_SOURCE) return tooLarge(path);
  // A NUL may stand in a string, but this early it means UTF-16 or no text at all.
  if (!bytes.subarray(0, 16).includes(0)) return undefined;
  return new ToolError(`"${path}" is a binary file, or UTF-16. Only UTF-8 and Latin-1 text can be read.`, {
    code: "not-text",
  });
}

function tooLarge(path: string): ToolError {
  const advice = "Read it with fs-read-file, or replace it with fs-write-file and allow_unparseable_overwrite: true.";
  return new ToolError(`"${path}" is larger than ${LARGEST_SOURCE >> 20} MiB. ${advice}`, { code: "too-large" });
}

function accept(bytes: Buffer, origin: Omit<Origin, "encoding">): Source {
  const refusal = whyNotSource(bytes, origin.path);
  if (refusal) throw refusal;
  return decodeSource(bytes, origin);
}

export async function readSource(workspace: ReadOnlyWorkspace, given: string, readtable?: string): Promise<Source> {
  const file = await workspace.resolve(given);
  const path = await workspace.relative(file);
  if (((await workspace.stat(file))?.size ?? 0) > LARGEST_SOURCE) throw tooLarge(path);
  return accept(await workspace.readFile(file), { file, path, readtable });
}

/** Runs `edit` under the file's lock. Nothing is written if it throws, changes nothing, or is a dry run. */
export async function updateSource<Outcome extends { after: Source }>(
  workspace: Workspace,
  { file_path: file, readtable, dry_run: isDryRun }: { file_path: string; readtable?: string; dry_run: boolean },
  edit: (source: Source) => Outcome,
): Promise<Outcome & { hardLinkCut?: true }> {
  const path = await workspace.relative(file);
  let outcome: (Outcome & { hardLinkCut?: true }) | undefined;
  await workspace.update(file, async (bytes) => {
    if (!bytes) throw new ToolError(`"${path}" does not exist. Create it with fs-write-file.`, { code: "not-found" });
    outcome = edit(accept(bytes, { file, path, readtable }));
    const edited = outcome.after.toBytes();
    if (isDryRun || edited.equals(bytes)) return undefined;
    if (((await workspace.stat(file))?.nlink ?? 0) > 1) outcome.hardLinkCut = true;
    return edited;
  });
  return outcome!;
}
