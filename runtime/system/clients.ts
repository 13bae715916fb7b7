// Where each host keeps its list of servers.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

export interface Client {
  /** From the project's folder. */
  project?: string;
  /** Others that it reads there. */
  otherProjectFiles?: readonly string[];
  user: () => string;
  /** The member that holds the servers. */
  key: string;
  /** What an entry needs beside `command` and `args`. */
  fixed?: Record<string, string>;
  /** `command` is a list that holds the arguments too. */
  hasCommandList?: true;
  /** An entry's member for variables, if that is not `env`. */
  envKey?: string;
}

/** The members of an entry that starts this command. */
export function launchMembers({ fixed, hasCommandList }: Client, command: readonly string[]): Record<string, unknown> {
  return { ...fixed, ...(hasCommandList ? { command } : { command: command[0], args: command.slice(1) }) };
}

const home = (...parts: string[]): string => path.join(os.homedir(), ...parts);
const xdg = (): string => process.env.XDG_CONFIG_HOME || home(".config");
const roaming = (): string => process.env.APPDATA || home("AppData/Roaming");

function appData(...parts: string[]): string {
  const folder =
    process.platform === "darwin"
      ? home("Library/Application Support")
      : process.platform === "win32"
        ? roaming()
        : xdg();
  return path.join(folder, ...parts);
}

/** A packaged app, as from the Windows Store, has an AppData of its own, whose files hide those of the usual one. */
function claudeDesktopFile(): string {
  const file = "Claude/claude_desktop_config.json";
  const packages = path.join(process.env.LOCALAPPDATA || home("AppData/Local"), "Packages");
  const names = process.platform === "win32" && fs.existsSync(packages) ? fs.readdirSync(packages) : [];
  const packaged = names
    .filter((name) => name.startsWith("Claude_"))
    .map((name) => path.join(packages, name, "LocalCache/Roaming", file));
  return firstPresent([...packaged, appData(file)]);
}

function zedFolder(): string {
  if (process.platform === "win32") return path.join(roaming(), "Zed");
  // On macOS it does not heed XDG_CONFIG_HOME.
  return path.join(
    process.platform === "darwin" ? home(".config") : process.env.FLATPAK_XDG_CONFIG_HOME || xdg(),
    "zed",
  );
}

export function firstPresent(files: readonly string[]): string {
  return files.find((file) => fs.existsSync(file)) ?? files[0]!;
}

export const CLIENTS = new Map<string, Client>([
  [
    "claude-code",
    {
      project: ".mcp.json",
      user: () => path.join(process.env.CLAUDE_CONFIG_DIR || home(), ".claude.json"),
      key: "mcpServers",
    },
  ],
  ["claude-desktop", { user: claudeDesktopFile, key: "mcpServers" }],
  ["cursor", { project: ".cursor/mcp.json", user: () => home(".cursor/mcp.json"), key: "mcpServers" }],
  [
    "vscode",
    {
      project: ".vscode/mcp.json",
      user: () => appData("Code/User/mcp.json"),
      key: "servers",
      fixed: { type: "stdio" },
    },
  ],
  [
    "codex",
    {
      project: ".codex/config.toml",
      user: () => path.join(process.env.CODEX_HOME || home(".codex"), "config.toml"),
      key: "mcp_servers",
    },
  ],
  [
    "zed",
    {
      project: ".zed/settings.json",
      user: () => path.join(zedFolder(), "settings.json"),
      key: "context_servers",
    },
  ],
  [
    "gemini",
    {
      project: ".gemini/settings.json",
      user: () => path.join(process.env.GEMINI_CLI_HOME || home(), ".gemini/settings.json"),
      key: "mcpServers",
    },
  ],
  [
    "opencode",
    {
      project: "opencode.json",
      otherProjectFiles: ["opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"],
      user: () => firstPresent(["opencode.json", "opencode.jsonc"].map((name) => path.join(xdg(), "opencode", name))),
      key: "mcp",
      fixed: { type: "local" },
      hasCommandList: true,
      envKey: "environment",
    },
  ],
]);

export const CLIENT_NAMES = [...CLIENTS.keys()];
