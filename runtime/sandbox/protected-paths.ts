// What a process with write access still cannot change, because it would later run outside the sandbox.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import url from "node:url";
import { errorCode, ToolError } from "../contract/errors.js";
import { CLIENTS } from "../system/clients.js";
import { ancestorsOf, holds, routeOf } from "./links.js";

/** Each names programs that a host starts when it opens the folder. */
const HOST_CONFIGS = [
  ".claude",
  ...new Set(
    [...CLIENTS.values()].flatMap(({ project = [], otherProjectFiles = [] }) =>
      [project, otherProjectFiles].flat().map((file) => file.split("/")[0]!),
    ),
  ),
];
/** opencode does not start with a folder in place of its file, and fills its own folder, so none may be made up. */
const WITHOUT_PLACEHOLDER = /^\.?opencode/;
const SERVER_PARTS = ["dist", "generated", "handlers", "specs", "node_modules", "package.json"];
/** How far below the root other projects are looked for, at each start. */
const SEARCH_DEPTH = 2;

export interface Guard {
  path: string;
  /** What stands there while it is missing, on a system that can protect only what exists. */
  placeholder?: "folder" | "commondir" | "config";
  /** A link could be replaced, so the process must not get write access around one. */
  isLink?: boolean;
}

export function isGuardedName(relative: string): boolean {
  return relative.split(path.sep).some((name) => [".git", ...HOST_CONFIGS].includes(name.toLowerCase()));
}

/** `code` is that of the process itself. */
export function guardsIn(
  { root, bound }: { root: string; bound: string },
  { isLasting, code = [] }: { isLasting: boolean; code?: readonly string[] },
): Guard[] {
  const above = ancestorsOf(root).filter((folder) => holds(bound, folder));
  const git = path.join(root, ".git");
  return [
    ...HOST_CONFIGS.map((name) => path.join(root, name))
      .filter((file) => !WITHOUT_PLACEHOLDER.test(path.basename(file)) || fs.lstatSync(file, { throwIfNoEntry: false }))
      .flatMap((file) => evenIfMissing(file)),
    ...repositoryGuards(git),
    // The user's own git replaces its config file, and a mount does not outlast that.
    ...(isLasting ? ifPresent(git) : []),
    ...above.flatMap((folder) => projectGuards(folder, [".git", ...HOST_CONFIGS])),
    ...nestedGuards(root, 0),
    ...codeGuards(code).filter((guard) => !holds(guard.path, bound)),
  ];
}

/** The same in a folder that a grant makes writable. */
export function guardsInGrant(folder: string, code: readonly string[]): Guard[] {
  const own =
    path.basename(folder) === ".git" ? repositoryGuards(folder) : projectGuards(folder, [".git", ...HOST_CONFIGS]);
  return [...own, ...codeGuards(code).filter((guard) => !holds(guard.path, folder))];
}

function evenIfMissing(file: string, placeholder: Guard["placeholder"] = "folder"): Guard[] {
  const isLink = fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? [{ path: file, isLink }, ...ifPresent(file)] : [{ path: file, placeholder }];
}

function ifPresent(file: string): Guard[] {
  const route = routeOf(file);
  return route ? [{ path: route.real }] : [];
}

/** Leaves what a commit writes. */
function repositoryGuards(git: string): Guard[] {
  const stats = fs.lstatSync(git, { throwIfNoEntry: false });
  if (!stats) return [];
  if (!stats.isDirectory()) return evenIfMissing(git);
  const inside = (name: string): string => path.join(git, name);
  const guards = [
    ...evenIfMissing(inside("hooks")),
    ...["modules", "worktrees"].map(inside).flatMap(ifPresent),
    ...["config", "config.worktree"].flatMap((name) => (routeOf(inside(name)) ? evenIfMissing(inside(name)) : [])),
    // This file would name another folder to take hooks and config from.
    ...evenIfMissing(inside("commondir"), "commondir"),
  ];
  const isLinked = guards.some((guard) => guard.isLink);
  return [...(isLinked ? [{ path: git }] : []), ...guards, ...namedByRepository(git)];
}

/** Hooks that are links or lie elsewhere, and files that the config includes. */
function namedByRepository(git: string): Guard[] {
  const [config, hooks] = [routeOf(path.join(git, "config")), routeOf(path.join(git, "hooks"))];
  const text = config?.stats.isFile() ? fs.readFileSync(config.real, "utf8") : "";
  const named = Array.from(text.matchAll(/^\s*(hooksPath|path)\s*=\s*"?(.+?)"?\s*$/gim), ([, key, given]) => {
    const value = given!.replace(/^~(?=\/)/, () => os.homedir());
    // Husky's hooks in `.husky/_` run those one folder up.
    return key!.length > 4
      ? orFirstMissing(path.resolve(git, "..", value.replace(/\/_$/, "")), "folder")
      : orFirstMissing(path.resolve(git, value), "config");
  });
  const linked = hooks?.stats.isDirectory() ? entriesOf(hooks.real).filter((entry) => entry.isSymbolicLink()) : [];
  return [...named.flat(), ...linked.flatMap(({ name }) => ifPresent(path.join(hooks!.real, name)))];
}

/** git would obey it as soon as it is made. */
function orFirstMissing(file: string, placeholder: Guard["placeholder"]): Guard[] {
  if (routeOf(file) || file === path.dirname(file)) return ifPresent(file);
  const folder = routeOf(path.dirname(file));
  if (!folder) return orFirstMissing(path.dirname(file), "folder");
  return folder.stats.isDirectory()
    ? evenIfMissing(path.join(folder.real, path.basename(file)), placeholder)
    : [{ path: folder.real }];
}

function projectGuards(folder: string, names: readonly string[]): Guard[] {
  return names.flatMap((name) => {
    const file = path.join(folder, name);
    return [...ifPresent(file), ...(name === ".git" ? namedByRepository(file) : [])];
  });
}

function nestedGuards(folder: string, depth: number): Guard[] {
  const entries = entriesOf(folder);
  const own = depth === 0 ? [] : entries.map(({ name }) => name).filter(isGuardedName);
  const inner = entries.filter(
    (entry) => depth < SEARCH_DEPTH && entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name),
  );
  return [
    ...projectGuards(folder, own),
    ...inner.flatMap(({ name }) => nestedGuards(path.join(folder, name), depth + 1)),
  ];
}

function entriesOf(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch (cause) {
    // Its owner could make it readable again from inside the sandbox.
    if (errorCode(cause) !== "EACCES" || fs.statSync(folder).uid !== process.getuid?.()) return [];
    throw new ToolError(`The sandbox cannot look into ${folder} for what to protect. Make it readable.`, {
      code: "confined",
      cause,
    });
  }
}

let serverCode: string[] | undefined;

function codeGuards(own: readonly string[]): Guard[] {
  return [...(serverCode ??= findServerCode()), ...own].flatMap(ifPresent);
}

function findServerCode(): string[] {
  // A user's CommonJS bundle has no `import.meta.url`.
  const runtime = (import.meta.url as string | undefined) && url.fileURLToPath(import.meta.url);
  const files = [process.argv[1], runtime].flatMap((file) => (file && routeOf(path.resolve(file))?.real) || []);
  return [
    process.execPath,
    ...files.flatMap((file) => {
      const above = ancestorsOf(file);
      const project = above.find(
        (folder) =>
          path.basename(folder) !== "dist" &&
          ["package.json", "specs"].some((name) => fs.existsSync(path.join(folder, name))),
      );
      const parts = project === undefined ? [] : SERVER_PARTS.map((name) => path.join(project, name));
      return [file, above[0]!, ...parts, ...above.map((folder) => path.join(folder, "node_modules"))];
    }),
  ];
}
