// The files that programs need in order to run, wherever they are installed.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { findProgram, foldersOnPath, isProgram } from "../system/programs.js";
import { ancestorsOf, holds, routeOf } from "./links.js";

const words = (text: string): string[] => text.trim().split(/\s+/);

/** Not all of /etc, where a server that runs as root would find every secret of the machine. */
const SETTINGS = words("alternatives ld.so.cache localtime passwd group hosts gitconfig common-lisp sbclrc");

/** Each mount adds to a start, so these come only with the network. */
export const NETWORK_FILES = words(`
  nsswitch.conf resolv.conf ssl/certs ssl/cert.pem ssl/openssl.cnf ca-certificates/extracted pki/tls/certs
  pki/ca-trust crypto-policies`).map((name) => `/etc/${name}`);

export const SYSTEM_FILES = [
  ...words("/usr /bin /sbin /lib /lib32 /lib64 /nix/store /gnu/store"),
  ...SETTINGS.map((name) => `/etc/${name}`),
  ...(process.platform === "darwin"
    ? words(
        "/System /Library/Apple /Library/Developer /Library/Frameworks /Applications/Xcode.app /var/select /var/db/timezone",
      )
    : []),
];

/** Programs that others start in their turn. */
const COMMON_PROGRAMS = ["git", "node", "python3", "python", "sbcl"];
const INTERPRETER = /\/bin\/(python|pypy|node|sbcl)[\d.]*$/;
const PROGRAM_FOLDER = /^(s?bin|shims|libexec)$/;

/** Beside `bin`, in a prefix or a version manager. The prefix itself may hold credentials, as `~/.cargo` does. */
const LIBRARY_PARTS = words("bin lib lib64 libexec");
const OTHER_PARTS = words("share ssl pyvenv.cfg shims version versions plugins pyenv.d installs Cellar opt");

/** These hold nothing but an installation. */
const OWN_PREFIX = /^\.?(pyenv|nodenv|asdf)$|^(v|[a-z]+-v?)?\d+\.\d+\.\d+/;

const commonByPath = new Map<string | undefined, string[]>();

/** Whether a folder is the home folder or lies above it. */
export function holdsHome(folder: string): boolean {
  const home = os.homedir();
  return holds(folder, home) || holds(folder, routeOf(home)?.real ?? home);
}

/** What must be readable for a program to run. `untrusted` are the folders in which a confined process may have written. */
export function programsFor(
  name: string,
  searchPath: string | undefined,
  cwd: string | undefined,
  untrusted: readonly string[],
): string[] {
  const folders = (searchPath ?? "/usr/bin:/bin").split(":").map((folder) => path.resolve(cwd ?? "/", folder));
  const program = name.includes("/") ? path.resolve(cwd ?? "/", name) : findProgram(name, folders);
  if (program === undefined || !isProgram(program))
    throw Object.assign(new Error(`${name} cannot be run.`), {
      code: program !== undefined && fs.existsSync(program) ? "EACCES" : "ENOENT",
    });
  // A call's arguments may go into PATH, so this must not grow.
  if (!commonByPath.has(searchPath)) {
    commonByPath.clear();
    const found = COMMON_PROGRAMS.flatMap((each) => findProgram(each, foldersOnPath(searchPath)) ?? []);
    commonByPath.set(searchPath, found);
  }
  const programs = new Set([program, ...interpreterOf(program, folders), ...commonByPath.get(searchPath)!]);
  return [...new Set([...programs].flatMap((each) => installationOf(each, untrusted)))];
}

function interpreterOf(program: string, folders: readonly string[]): string[] {
  const start = Buffer.alloc(256);
  try {
    const descriptor = fs.openSync(program, "r");
    fs.readSync(descriptor, start);
    fs.closeSync(descriptor);
  } catch {
    // A binary need not be readable to be run.
  }
  const [, first, ...rest] = /^#!\s*(\/\S+)[ \t]*(?:-S )?([\w.-]*)/.exec(start.toString()) ?? [];
  const interpreter = first?.endsWith("/env") ? findProgram(rest[0]!, folders) : first;
  return interpreter && PROGRAM_FOLDER.test(path.basename(path.dirname(interpreter))) && isProgram(interpreter)
    ? [interpreter]
    : [];
}

function installationOf(program: string, untrusted: readonly string[]): string[] {
  const route = routeOf(program);
  if (!route) return [];
  const isPlanted = (file: string): boolean => untrusted.some((folder) => holds(folder, file));
  // A link in the workspace may lead anywhere. Only that of a virtual environment to its interpreter is followed.
  if (route.links.some(([link]) => isPlanted(link)) && !INTERPRETER.test(route.real)) return [];
  const targets = route.links.map(([link, target]) => path.resolve(path.dirname(link), target)).filter(isProgram);
  return [program, ...targets, route.real]
    .filter((file) => !isPlanted(file) && !/^\/(usr|s?bin)\//.test(file))
    .flatMap((file) => [file, ...partsAround(file)]);
}

function partsAround(program: string): string[] {
  const packages = /^.*?\/node_modules(?=\/)/.exec(program)?.[0];
  if (packages) return [packages];
  const folder = path.dirname(program);
  if (!PROGRAM_FOLDER.test(path.basename(folder))) return [];
  const prefix = path.dirname(folder);
  if (OWN_PREFIX.test(path.basename(prefix)) && !holdsHome(prefix)) return [prefix];
  // There, `share` holds the user's own data.
  const isPersonal = holdsHome(prefix) || path.basename(prefix) === ".local";
  return [folder, ...[...LIBRARY_PARTS, ...(isPersonal ? [] : OTHER_PARTS)].map((part) => path.join(prefix, part))];
}

/** A script or a folder of them, with what Node would look for from there. */
export function codeAround(file: string): string[] {
  const route = routeOf(file);
  if (!route) return [];
  const folder = route.stats.isDirectory() ? route.real : path.dirname(route.real);
  const isShared = (each: string): boolean => holdsHome(each) || ["/tmp", os.tmpdir()].includes(each);
  const above = [folder, ...ancestorsOf(folder)];
  const manifest = above.map((each) => path.join(each, "package.json")).find((each) => fs.existsSync(each));
  return [
    ...(route.stats.isDirectory() && isShared(folder) ? [] : [file]),
    ...(isShared(folder) ? [] : [folder]),
    ...(manifest ? [manifest] : []),
    ...above.map((each) => path.join(each, "node_modules")).filter((each) => fs.existsSync(each)),
  ];
}
