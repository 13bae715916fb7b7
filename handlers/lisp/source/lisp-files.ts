// Finds the Lisp files that git would not ignore.
import fs from "node:fs";
import path from "node:path";
import ignore, { type Ignore } from "ignore";
import { isLispFile } from "./extensions.js";

/** One .gitignore file. */
interface Rules {
  folder: string;
  patterns: Ignore;
}

export interface Walk {
  recursive: boolean;
  /** The project root. The ignore files from there down to the folder count too. */
  root: string | undefined;
  shouldStop(): boolean;
  onUnreadable(folder: string): void;
}

/** Absolute paths, sorted by name at each level. Links are not followed, so nothing outside the folder is reached. */
export async function findLispFiles(folder: string, walk: Walk): Promise<string[]> {
  const inherited = await Promise.all(foldersAbove(folder, walk.root).map(readRules));
  // A folder that is asked for by name is searched, even if it is ignored.
  return visit(
    folder,
    inherited.flat().filter((rules) => !isIgnored([rules], folder, "/")),
    walk,
  );
}

async function visit(folder: string, inherited: readonly Rules[], walk: Walk): Promise<string[]> {
  if (walk.shouldStop()) return [];
  const entries = await fs.promises.readdir(folder, { withFileTypes: true }).catch(() => {
    walk.onUnreadable(folder);
    return [];
  });
  const hasRules = entries.some((entry) => entry.name === ".gitignore");
  const rules = hasRules ? [...inherited, ...(await readRules(folder))] : inherited;
  const found = entries
    .filter((entry) =>
      entry.isDirectory() ? walk.recursive && entry.name !== ".git" : entry.isFile() && isLispFile(entry.name),
    )
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .map(async (entry) => {
      const file = path.join(folder, entry.name);
      if (isIgnored(rules, file, entry.isDirectory() ? "/" : "")) return [];
      return entry.isDirectory() ? visit(file, rules, walk) : [file];
    });
  return (await Promise.all(found)).flat();
}

/** Outermost first. */
function foldersAbove(folder: string, root: string | undefined): string[] {
  if (root === undefined || !folder.startsWith(root + path.sep)) return [];
  const parent = path.dirname(folder);
  return [...foldersAbove(parent, root), parent];
}

async function readRules(folder: string): Promise<Rules[]> {
  const file = path.join(folder, ".gitignore");
  try {
    if (!(await fs.promises.lstat(file)).isFile()) return [];
    const patterns = ignore({ ignorecase: false, allowRelativePaths: true }).add(
      await fs.promises.readFile(file, "utf8"),
    );
    return [{ folder, patterns }];
  } catch {
    return [];
  }
}

/** The nearest file that has an opinion decides. */
function isIgnored(rules: readonly Rules[], file: string, suffix: "/" | ""): boolean {
  for (const { folder, patterns } of rules.toReversed()) {
    const { ignored, unignored } = patterns.test(file.slice(folder.length + 1).replaceAll(path.sep, "/") + suffix);
    if (ignored || unignored) return ignored;
  }
  return false;
}
