// A server's entry in a host's file, fitted to that host. `mcp install` writes it, and the docs site shows it.
import type { SettingEntry } from "../../contract/definition.js";
import { isObject, type JsonObject } from "../../contract/json.js";
import { type Client, launchMembers } from "../../system/clients.js";
import type { Fit } from "./fits.js";

const LOOKS_SECRET = /TOKEN|SECRET|PASSW|KEY|AUTH|CRED|PRIVATE|CERT|UR[LI]/i;

interface Bounds {
  maxResult?: number | undefined;
  tools: readonly { maxResult?: number | undefined }[];
}

export type OpenSetting = SettingEntry & { isServed: boolean };

export interface Launch {
  command: readonly string[];
  env?: Record<string, string> | undefined;
  /** The settings that the command leaves to variables. */
  open: readonly SettingEntry[];
  hasWorkspace: boolean;
}

/** The flags that fit a host, of those that `isFree` lets it set. */
export function fittedFlags(fit: Fit, bounds: Bounds, isFree: (flag: string) => boolean): string[] {
  return Object.entries({ compat: fit.compat, "max-result-bytes": boundFor(bounds, fit) })
    .filter(([name, value]) => value !== undefined && isFree(name))
    .flatMap(([name, value]) => [`--${name}`, String(value)]);
}

/** The flag takes the place of the author's bound, so it is left out where that is enough, and is never larger. */
function boundFor({ maxResult = Infinity, tools }: Bounds, { maxResultBytes: most }: Fit): number | undefined {
  if (most === undefined || tools.every((tool) => (tool.maxResult ?? maxResult) <= most)) return undefined;
  return Math.min(most, maxResult);
}

/** The members to set, given what the file has for this server. */
export function fittedMembers(client: Client, fit: Fit, launch: Launch, old: JsonObject = {}): JsonObject {
  const { envKey = "env" } = client;
  const { open } = launch;
  const listed = Array.isArray(old.env_vars) ? (old.env_vars as unknown[]) : [];
  const needsRoot = fit.lacksRoots && !launch.hasWorkspace && !listed.includes("MCP_PROJECT_ROOT");
  const withheld =
    fit.passes === "harmless"
      ? variablesOf(open.filter(({ secret, env = "" }) => secret || LOOKS_SECRET.test(env)))
      : [];
  const env = {
    ...launch.env,
    ...(needsRoot && { MCP_PROJECT_ROOT: "." }),
    ...Object.fromEntries(withheld.map((name) => [name, `\${${name}}`])),
  };
  const own = isObject(old[envKey]) ? old[envKey] : {};
  const missing = Object.keys(env).some((name) => !Object.hasOwn(own, name));
  const passed = fit.passes === "listed" ? [...new Set([...listed, ...variablesOf(open)])] : [];
  return {
    ...launchMembers(client, launch.command),
    ...Object.fromEntries(Object.entries(fit.patience ?? {}).filter(([key]) => !(key in old))),
    ...(passed.length > 0 && { env_vars: passed }),
    ...(missing && { [envKey]: { ...env, ...own } }),
  };
}

/** The settings of the served groups, and of a group that a setting can switch on. */
export function openSettings(
  { settings, groups }: { settings: readonly SettingEntry[]; groups: readonly { name: string; enabledBy?: string }[] },
  served: { has(group: string): boolean },
): OpenSetting[] {
  const switched = groups.filter(({ enabledBy }) => enabledBy !== undefined);
  return settings
    .map((setting) => ({ ...setting, isServed: setting.group === undefined || served.has(setting.group) }))
    .filter(({ isServed, group }) => isServed || switched.some(({ name }) => name === group));
}

export function variablesOf(settings: readonly SettingEntry[]): string[] {
  return settings.flatMap(({ env }) => env ?? []);
}
