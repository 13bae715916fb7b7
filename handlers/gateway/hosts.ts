// Which host a file belongs to, and what that host does differently from the others.
import os from "node:os";
import path from "node:path";
import type { Syntax } from "./read-config.js";
import { type Entry, mapOf } from "./values.js";

export type Host =
  | "claude-code"
  | "claude-desktop"
  | "cline"
  | "codex"
  | "cursor"
  | "gemini"
  | "opencode"
  | "vis"
  | "vscode"
  | "zed"
  | "unknown";

export interface ConfigFile {
  path: string;
  syntax: Syntax;
  root: Entry;
  host: Host;
  /** The folder that a project's file is about. A user's file has none, and goes with whatever workspace is open. */
  project: string | undefined;
}

/** Roo Code is a fork of Cline, and reads its file by the same rules. */
const HOST_OF_FILE = new Map<string, Host>([
  [".mcp.json", "claude-code"],
  [".claude.json", "claude-code"],
  ["claude_desktop_config.json", "claude-desktop"],
  ["cline_mcp_settings.json", "cline"],
  ["mcp_settings.json", "cline"],
  ["opencode.json", "opencode"],
  ["opencode.jsonc", "opencode"],
]);
const HOST_OF_FOLDER = new Map<string, Host>([
  [".codex", "codex"],
  [".cursor", "cursor"],
  [".gemini", "gemini"],
  [".opencode", "opencode"],
  [".roo", "cline"],
  [".vis", "vis"],
  [".vscode", "vscode"],
  [".zed", "zed"],
]);
const CLINE_KEYS = ["autoApprove", "alwaysAllow", "disabledTools", "transportType"];
/** Where, under the home folder, programs keep their settings. */
const SETTINGS_FOLDER = /^(\.[^.\\/][^\\/]*|AppData|Library)([\\/]|$)/;

export function identify(file: string, syntax: Syntax, root: Entry): ConfigFile {
  const host = hostOf(file, syntax, root);
  return { path: file, syntax, root, host, project: projectOf(file, host) };
}

function hostOf(file: string, syntax: Syntax, root: Entry): Host {
  if (syntax !== "json") return syntax === "toml" ? "codex" : "vis";
  const named = HOST_OF_FILE.get(path.basename(file)) ?? HOST_OF_FOLDER.get(path.basename(path.dirname(file)));
  if (named) return named;
  if (root.context_servers) return "zed";
  if (root.servers ?? mapOf(root.mcp).servers) return "vscode";
  if (!root.mcpServers) return root.mcp ? "opencode" : "unknown";
  if (root.mcp ?? path.basename(file) === "settings.json") return "gemini";
  const entries = Object.values(mapOf(root.mcpServers)).map(mapOf);
  return entries.some((entry) => CLINE_KEYS.some((key) => key in entry)) ? "cline" : "unknown";
}

function projectOf(file: string, host: Host): string | undefined {
  const [name, folder] = [path.basename(file), path.dirname(file)];
  const { CODEX_HOME, GEMINI_CLI_HOME, XDG_CONFIG_HOME } = process.env;
  const isAmong = (each: string, folders: (string | undefined)[]): boolean =>
    folders.some((other) => other && path.relative(other, each) === "");
  if (isAmong(folder, [os.homedir(), CODEX_HOME]) || isAmong(path.dirname(folder), [XDG_CONFIG_HOME])) return undefined;
  if (HOST_OF_FOLDER.has(path.basename(folder)))
    return isAmong(path.dirname(folder), [os.homedir(), GEMINI_CLI_HOME]) ? undefined : path.dirname(folder);
  if (name === ".mcp.json") return folder;
  const isInSettings = SETTINGS_FOLDER.test(path.relative(os.homedir(), folder));
  // VS Code keeps a user's file in `User`, or in a profile under it.
  const isOfProfile = host === "vscode" && /[\\/]User([\\/]profiles[\\/][^\\/]+)?$/.test(folder);
  return isInSettings || isOfProfile || (HOST_OF_FILE.has(name) && host !== "opencode") ? undefined : folder;
}

/** Whether the file lies where its host looks. One that was written for the gateway may lie anywhere. */
export function isInPlace({ path: file, project }: ConfigFile): boolean {
  return project !== path.dirname(file) || HOST_OF_FILE.has(path.basename(file)) || path.basename(file) === "vis.yml";
}
