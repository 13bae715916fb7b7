// What a Lisp worker needs in the sandbox: the installed libraries to read, and a cache of its own.
import { createHash } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { Config } from "../../../generated/types.js";
import { markUsed, pruneUnused } from "./cache.js";

const PASSED = ["CL_SOURCE_REGISTRY", "SBCL_HOME", "XDG_DATA_HOME", "XDG_DATA_DIRS", "XDG_CONFIG_HOME"];
const SYSTEM_SOURCES = ["/usr/share", "/usr/lib", "/usr/local/share", "/usr/local/lib"];
const REFUSAL =
  /read-only file system|permission denied|not permitted|no such file|(file|path)\b[^]*does not exist|can't create directory|resource busy|unreachable|connection refused|component .* not found/i;

/** The real paths of the libraries that each server's confined workers were given. */
const librariesOf = new WeakMap<Config, Set<string>>();

interface Confined {
  env: Record<string, string | undefined>;
  sandbox: { read: string[]; write: string[] };
}

export function confinedLaunch(config: Config, cacheFolder: string, core: string, root: string | undefined): Confined {
  // What one project's code has compiled must not be loaded for another, nor by an image that is not confined.
  const caches = path.join(cacheFolder, "confined");
  const cache = path.join(
    caches,
    createHash("sha256")
      .update(root ?? "")
      .digest("hex")
      .slice(0, 24),
  );
  fs.mkdirSync(cache, { recursive: true });
  markUsed(cache);
  void pruneUnused(caches);
  const libraries = findLibraries(root);
  librariesOf.set(config, new Set([...(librariesOf.get(config) ?? []), ...libraries.map(realOf)]));
  return {
    env: { ...Object.fromEntries(PASSED.map((name) => [name, process.env[name]])), XDG_CACHE_HOME: cache },
    sandbox: { read: [core, ...libraries], write: [cache] },
  };
}

/** Evaluated code can name any folder as a system's, and the file tools must not read for it what it cannot. */
export function mayShareFolder(config: Config, folder: string): boolean {
  const libraries = librariesOf.get(config);
  const real = libraries && realOf(folder);
  return !libraries || [...libraries, ...SYSTEM_SOURCES].some((library) => isUnder(library, real!));
}

/** For a failure that a refusal of the sandbox would explain. */
export function confinementNote(config: Config, failure: string | undefined): string | undefined {
  if (!librariesOf.has(config) || !REFUSAL.test(failure ?? "")) return undefined;
  return "The image is confined by the sandbox, which may be the cause. It has only the project and the installed libraries. The server's --sandbox-read, --sandbox-write and --sandbox-network grant more.";
}

function findLibraries(root: string | undefined): string[] {
  const { env } = process;
  const home = (...parts: string[]): string => path.join(os.homedir(), ...parts);
  const data = env.XDG_DATA_HOME || home(".local/share");
  const registered = (env.CL_SOURCE_REGISTRY ?? "").split(path.delimiter).filter((each) => path.isAbsolute(each));
  // People link their own projects into these.
  const linked = [home("common-lisp"), home("quicklisp/local-projects"), path.join(data, "common-lisp/source")];
  return [
    ...[".sbclrc", "quicklisp", "common-lisp", ".roswell/lisp", ".roswell/local-projects"].map((name) => home(name)),
    path.join(data, "common-lisp"),
    path.join(env.XDG_CONFIG_HOME || home(".config"), "common-lisp"),
    ...[env.SBCL_HOME || [], registered].flat().map((each) => path.resolve(each)),
    ...linked.filter((folder) => root === undefined || !isUnder(root, realOf(folder))).flatMap(linksIn),
  ].filter((each) => fs.existsSync(each));
}

/** Only those that lead to a system's folder. */
function linksIn(folder: string): string[] {
  const links = entriesOf(folder).filter((entry) => entry.isSymbolicLink());
  return links
    .map(({ name }) => path.join(folder, name))
    .filter((link) => entriesOf(link).some(({ name }) => name.endsWith(".asd")));
}

function entriesOf(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

function realOf(file: string): string {
  return fs.existsSync(file) ? fs.realpathSync(file) : path.resolve(file);
}

function isUnder(folder: string, file: string): boolean {
  return `${file}${path.sep}`.startsWith(`${folder}${path.sep}`);
}
