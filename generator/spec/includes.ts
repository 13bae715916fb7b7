import fs from "node:fs";
import path from "node:path";
import { didYouMean } from "toolwright/internal/compiler";
import { PACKAGE_ROOT } from "../shared/package-root.js";
import type { Diagnostics } from "./diagnostics.js";
import type { Located } from "./located.js";
import { isFolder } from "./source-file.js";

export const SPEC_EXTENSION = /\.ya?ml$/i;

export interface IncludeTarget {
  /** The folder that holds `handlers/`. */
  root: string;
  specs: string;
  /** The one file or folder of `specs` that is wanted, as `files` in `toolwright/files`. */
  part?: string;
}

export function resolveInclude(include: Located<string>, diagnostics: Diagnostics): IncludeTarget | undefined {
  const written = include.value;
  const fail = (message: string): undefined => {
    diagnostics.error(include, "bad-include", message);
  };
  if (written.startsWith(".") || path.isAbsolute(written)) {
    const folder = include.resolve(written);
    if (!isFolder(folder)) return fail(`"${written}" is not a folder. A path is relative to this file.`);
    const root = fs.realpathSync(folder);
    if (isFolder(path.join(root, "specs"))) return { root, specs: path.join(root, "specs") };
    return { root: path.basename(root) === "specs" ? path.dirname(root) : root, specs: root };
  }
  const [, name = written, part] = /^((?:@[^/]+\/)?[^/]+)(?:\/(.+))?$/.exec(written) ?? [];
  const root = name === "toolwright" ? PACKAGE_ROOT : findPackage(name, include.resolve("."));
  if (!root) return fail(`The package "${name}" is not installed. Install it, or write a folder as ./${name}.`);
  const specs = path.join(root, "specs");
  if (!isFolder(specs)) return fail(`The package "${name}" has no specs folder.`);
  if (part === undefined || findPart(specs, part)) return { root, specs, part };
  const parts = partNames(specs);
  return fail(`"${name}" has no part "${part}".${didYouMean(part, parts) || ` It has: ${parts.join(", ")}.`}`);
}

export function findPart(specs: string, part: string): string | undefined {
  const name = fs.readdirSync(specs).find((each) => each.replace(SPEC_EXTENSION, "") === part);
  return name && path.join(specs, name);
}

function partNames(specs: string): string[] {
  const names = fs.readdirSync(specs).filter((name) => SPEC_EXTENSION.test(name) || isFolder(path.join(specs, name)));
  return names
    .map((name) => name.replace(SPEC_EXTENSION, ""))
    .filter((name) => name !== "server")
    .toSorted();
}

/** Node's own lookup would need the package to export its package.json. */
export function findPackage(name: string, from: string): string | undefined {
  const candidate = path.join(from, "node_modules", name);
  if (isFolder(candidate)) return fs.realpathSync(candidate);
  return path.dirname(from) === from ? undefined : findPackage(name, path.dirname(from));
}
