// Which servers and tools a host has switched off. Files beside the named one are read for this alone, and add no server.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { type ConfigFile, isInPlace } from "./hosts.js";
import { readConfig } from "./read-config.js";
import { type Entry, mapOf, namesIn, saysNo, saysYes } from "./values.js";

type IsOff = (server: string) => boolean;

export async function serverSwitch(config: ConfigFile, workspace: string | undefined): Promise<IsOff> {
  if (config.host === "gemini") return geminiSwitch(config, workspace);
  if (config.host === "claude-code") return claudeSwitch(config, workspace);
  const { root } = config;
  const toggles = mapOf(root.toggles);
  // Clojure prints a map whose keys share a namespace as #:mcp{:enabled false}.
  const shared = toggles.tag === ":mcp" ? mapOf(toggles.val) : {};
  const isAllOff = [toggles["mcp/enabled"], shared.enabled, root["mcp/enabled"], mapOf(root.mcp).enabled].some(saysNo);
  const names = namesIn(root.disabledMcpServers);
  return (server) => isAllOff || names.includes(server);
}

export function isEntryOff(entry: Entry): boolean {
  return saysNo(entry.enabled) || saysYes(entry.disabled);
}

export function toolSwitch({ host, root }: ConfigFile, server: string, entry: Entry): (tool: string) => boolean {
  const included = entry.enabled_tools ?? entry.includeTools;
  const excluded = [entry.disabled_tools, entry.excludeTools, entry.disabledTools].flatMap(namesIn);
  // Gemini lets a name be followed by its arguments.
  const isIncluded = (tool: string): boolean =>
    !included || namesIn(included).some((name) => name === tool || name.startsWith(`${tool}(`));
  // opencode has one map of patterns for all tools, each of which it names after its server.
  const patterns = Object.entries(host === "opencode" ? mapOf(root.tools) : {});
  const isOffByPattern = (tool: string): boolean =>
    saysNo(patterns.findLast(([pattern]) => wildcard(pattern).test(`${server}_${tool}`.replace(/[^\w-]/g, "_")))?.[1]);
  return (tool) => isIncluded(tool) && !excluded.includes(tool) && !isOffByPattern(tool);
}

function wildcard(pattern: string): RegExp {
  return new RegExp(`^${pattern.replace(/\W/g, (mark) => ({ "*": ".*", "?": "." })[mark] ?? `\\${mark}`)}$`);
}

/** A server must be allowed, and not excluded, by the user's settings and the project's alike. */
async function geminiSwitch(config: ConfigFile, workspace: string | undefined): Promise<IsOff> {
  const home = path.join(process.env.GEMINI_CLI_HOME || os.homedir(), ".gemini");
  const [states = {}, ...others] = isInPlace(config)
    ? await readAll([
        path.join(home, "mcp-server-enablement.json"),
        path.join(home, "settings.json"),
        path.join(workspace ?? process.cwd(), ".gemini/settings.json"),
      ])
    : [];
  const fold = (name: string): string => name.trim().toLowerCase();
  const has = (list: unknown, server: string): boolean => namesIn(list).map(fold).includes(fold(server));
  return (server) =>
    saysNo(mapOf(states[fold(server)]).enabled) ||
    [config.root, ...others].some(({ mcp, allowMCPServers, excludeMCPServers }) => {
      const { allowed = allowMCPServers, excluded = excludeMCPServers } = mapOf(mcp);
      return has(excluded, server) || (Array.isArray(allowed) && !has(allowed, server));
    });
}

/** The `/mcp` menu writes to the user's file, by project. A server of `.mcp.json` can also be declined in the settings. */
async function claudeSwitch(config: ConfigFile, workspace: string | undefined): Promise<IsOff> {
  if (path.basename(config.path) !== ".mcp.json") {
    const holders = [config.root, ...claudeProjects(config.root, [process.cwd(), workspace])];
    return (server) => holders.some((each) => namesIn(each.disabledMcpServers).includes(server));
  }
  const folder = path.dirname(config.path);
  const moved = process.env.CLAUDE_CONFIG_DIR;
  const [user = {}, ...settings] = await readAll([
    path.join(moved || os.homedir(), ".claude.json"),
    path.join(moved || path.join(os.homedir(), ".claude"), "settings.json"),
    path.join(folder, ".claude/settings.json"),
    path.join(folder, ".claude/settings.local.json"),
  ]);
  const names = [config.root, ...settings, ...claudeProjects(user, [folder, workspace])].flatMap((each) =>
    [each.disabledMcpServers, each.disabledMcpjsonServers].flatMap(namesIn),
  );
  return (server) => names.includes(server);
}

/** What `.claude.json` keeps for these folders. It files a folder in a repository under that repository's root. */
export function claudeProjects(root: Entry, folders: readonly (string | undefined)[]): Entry[] {
  const projects = Object.entries(mapOf(root.projects));
  return folders
    .flatMap((folder) => (folder === undefined ? [] : [folder, repositoryOf(folder) ?? folder]))
    .flatMap((folder) => projects.filter(([key]) => path.relative(key, folder) === ""))
    .map(([, project]) => mapOf(project));
}

function repositoryOf(folder: string): string | undefined {
  if (fs.existsSync(path.join(folder, ".git"))) return folder;
  return path.dirname(folder) === folder ? undefined : repositoryOf(path.dirname(folder));
}

/** One that is broken is an error, since it may be what keeps a server off. */
function readAll(files: readonly string[]): Promise<Entry[]> {
  return Promise.all(files.map(async (file) => (fs.existsSync(file) ? mapOf((await readConfig(file)).data) : {})));
}
