// Finds symbols in the project's source. The image decides which occurrences of a name are the symbol.
import { symbolName } from "toolwright/parsers/lisp";
import type { LispContext } from "../live/image.js";
import type { Definition } from "../source/definitions.js";
import { findLispFiles } from "../source/lisp-files.js";
import type { LispFile, LispFiles } from "./files.js";
import { findSites, type Site } from "./sites.js";
import { learnMeanings, type Meaning } from "./symbols.js";

const MOST_FILES = 10_000;
const MOST_MACROS = 20;

export interface Occurrence extends Site, Meaning {
  file: LispFile;
  definition: Definition | undefined;
}

export interface Project {
  /** The absolute paths of all that git does not ignore. */
  paths: Set<string>;
  files: LispFile[];
  notes: string[];
}

export async function readProject(ctx: LispContext, root: string, opener: LispFiles): Promise<Project> {
  const unread: string[] = [];
  const paths = await findLispFiles(root, {
    recursive: true,
    root,
    shouldStop: () => ctx.signal.aborted,
    onUnreadable: (folder) => unread.push(folder),
  });
  const files: LispFile[] = [];
  for (const path of paths.slice(0, MOST_FILES)) {
    ctx.signal.throwIfAborted();
    const file = await opener.open(path);
    if (file) files.push(file);
    else unread.push(path);
  }
  const notes = await Promise.all(unread.map(async (each) => `${await ctx.workspace.relative(each)} cannot be read.`));
  if (paths.length > MOST_FILES)
    notes.push(`Only ${MOST_FILES} of ${paths.length} files were scanned. Narrow the root.`);
  return { paths: new Set(paths), files, notes };
}

/** Every occurrence of these names, whichever package it is in. */
export async function findOccurrences(ctx: LispContext, files: LispFile[], names: string[]): Promise<Occurrence[]> {
  if (names.length === 0) return [];
  const found = filesMentioning(files, names).flatMap((file) =>
    findSites(file.source.tree.forms, new Set(names)).map((site) => ({ ...site, file })),
  );
  const meaningOf = await learnMeanings(
    ctx,
    found.map(({ file, node }) => file.spellingOf(node)),
  );
  return found.map((each) => ({
    ...each,
    ...meaningOf(each.file.spellingOf(each.node)),
    definition: each.file.definitionAround(each.node),
  }));
}

/** Spares the parsing of most files. */
export function filesMentioning(files: LispFile[], names: string[]): LispFile[] {
  const wanted = names.map((name) => name.toUpperCase());
  return files.filter(({ source }) => {
    const text = source.text.replaceAll(/[\\|]/g, "").toUpperCase();
    return wanted.some((name) => text.includes(name.replaceAll(/[\\|]/g, "")));
  });
}

/** The calls of the macros whose templates hold one of `uses`. */
export async function followMacros(
  ctx: LispContext,
  files: LispFile[],
  uses: readonly Occurrence[],
): Promise<{ macros: string[]; calls: Occurrence[]; notes: string[] }> {
  const heads = uses.flatMap(({ kind, definition, file }) => {
    const name = kind === "template" && definition?.type === "defmacro" ? definition.form.forms[1] : undefined;
    return name?.kind === "atom" ? { name: symbolName(name)!, ...file.spellingOf(name) } : [];
  });
  const meaningOf = await learnMeanings(ctx, heads);
  const known = new Map(heads.map((head) => [meaningOf(head).key, head.name]));
  // A macro that expands into itself adds no callers.
  const all = [...known.keys()].filter((key): key is string => key !== null && key !== uses[0]?.key);
  const macros = all.slice(0, MOST_MACROS);
  const names = macros.map((key) => known.get(key)!);
  const calls = (await findOccurrences(ctx, files, names)).filter(
    ({ key, kind, shadowedBy }) => macros.includes(key!) && (kind === "call" || kind === "set") && !shadowedBy,
  );
  const notes = all.length > macros.length ? [`Only ${MOST_MACROS} of ${all.length} macros were followed.`] : [];
  return { macros, calls, notes };
}
