// The repository that a project lies in, and the package manager that it uses.
import fs from "node:fs";
import path from "node:path";
import { readManifest } from "./manifest.js";

export interface PackageManager {
  name: string;
  /** The files that show its use. */
  marks: readonly string[];
  /** Installs exactly what the lockfile says. */
  cleanInstall: string;
  /** Runs an installed package's program, and downloads nothing. */
  exec: string;
}

const MANAGERS: readonly PackageManager[] = [
  {
    name: "pnpm",
    marks: ["pnpm-lock.yaml", "pnpm-workspace.yaml"],
    cleanInstall: "pnpm install --frozen-lockfile",
    exec: "pnpm exec",
  },
  { name: "yarn", marks: ["yarn.lock"], cleanInstall: "yarn install --frozen-lockfile", exec: "yarn run" },
  { name: "bun", marks: ["bun.lock", "bun.lockb"], cleanInstall: "bun install --frozen-lockfile", exec: "bun run" },
  { name: "npm", marks: ["package-lock.json", "npm-shrinkwrap.json"], cleanInstall: "npm ci", exec: "npx --no --" },
];

export interface Surroundings {
  /** Where GitHub looks for workflows. */
  repository: string;
  /** Where packages are installed from: the root of a monorepo, or else the project. */
  installRoot: string;
  manager: PackageManager;
  /** Whether the package.json of `installRoot` states the manager's version. */
  isPinned: boolean;
  /** Its major version, if it is what runs this command. */
  runningVersion?: string;
}

export function surroundingsOf(projectDir: string): Surroundings {
  const all = upFrom(projectDir);
  const gitRoot = all.find((folder) => has(folder, ".git"));
  const markedIn = (folder: string): PackageManager | undefined =>
    MANAGERS.find(({ marks }) => marks.some((mark) => has(folder, mark)));
  // Outside a repository, a lockfile further up is more likely a stray than the project's.
  const isRoot = (folder: string): boolean =>
    ((gitRoot !== undefined || folder === projectDir) && markedIn(folder) !== undefined) ||
    has(folder, "pnpm-workspace.yaml") ||
    readManifest(folder)?.data.workspaces !== undefined;
  const installRoot = (gitRoot ? all.slice(0, all.indexOf(gitRoot) + 1) : all).find(isRoot) ?? projectDir;
  const named = (name: string | undefined): PackageManager | undefined => MANAGERS.find((each) => each.name === name);
  const pinned = named(String(readManifest(installRoot)?.data.packageManager).split("@")[0]);
  const [, runner, version] = /^(\w+)\/(\d+)/.exec(process.env.npm_config_user_agent ?? "") ?? [];
  const manager = pinned ?? markedIn(installRoot) ?? named(runner) ?? named("npm")!;
  return {
    repository: gitRoot ?? installRoot,
    installRoot,
    manager,
    isPinned: pinned !== undefined,
    runningVersion: runner === manager.name ? version : undefined,
  };
}

/** A package's folder as the project sees it, with no link followed. */
export function findInstalled(projectDir: string, name: string): string | undefined {
  return upFrom(projectDir)
    .map((folder) => path.join(folder, "node_modules", name))
    .find((folder) => fs.existsSync(folder));
}

function upFrom(folder: string): string[] {
  return [folder, ...(path.dirname(folder) === folder ? [] : upFrom(path.dirname(folder)))];
}

function has(folder: string, file: string): boolean {
  return fs.existsSync(path.join(folder, file));
}
