// Where each host keeps its list of servers.
import os from "node:os";
import path from "node:path";

export interface Client {
  /** From the project's folder. */
  project?: string;
  user: () => string;
  /** The member that holds the servers. */
  key: string;
  /** What an entry needs beside `command` and `args`. */
  fixed?: Record<string, string>;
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

export const CLIENTS = new Map<string, Client>([
  [
    "claude-code",
    {
      project: ".mcp.json",
      user: () => path.join(process.env.CLAUDE_CONFIG_DIR || home(), ".claude.json"),
      key: "mcpServers",
    },
  ],
  ["claude-desktop", { user: () => appData("Claude/claude_desktop_config.json"), key: "mcpServers" }],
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
      user: () =>
        path.join(
          process.platform === "win32" ? path.join(roaming(), "Zed") : path.join(xdg(), "zed"),
          "settings.json",
        ),
      key: "context_servers",
    },
  ],
  ["gemini", { project: ".gemini/settings.json", user: () => home(".gemini/settings.json"), key: "mcpServers" }],
]);

export const CLIENT_NAMES = [...CLIENTS.keys()];
