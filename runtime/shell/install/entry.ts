// The server's entry in a host's file, fitted to that host.
import fs from "node:fs";
import type { ServerDefinition, SettingEntry } from "../../contract/definition.js";
import { isObject, type JsonObject } from "../../contract/json.js";
import { Catalog } from "../../core/catalog.js";
import { type Client, launchMembers } from "../../system/clients.js";
import { readDotenv } from "../dotenv.js";
import { type CommandLine, type Flag, parseCommandLine } from "../flags.js";
import { serverOptions } from "../options.js";
import { type Fit, fitOf } from "./fits.js";
import { lastingNode } from "./lasting-node.js";

const LOOKS_SECRET = /TOKEN|SECRET|PASSW|KEY|AUTH|CRED|PRIVATE|CERT|UR[LI]/i;

export interface Entry {
  /** The members to set, given what the file has for this server. */
  members(old: JsonObject): JsonObject;
  /** What is left for the person to do. */
  advice: string[];
}

export interface Request {
  clientName: string;
  client: Client;
  isOfProject: boolean;
  /** Leaves out the flags and the time limit that fit the host. */
  isPlain: boolean;
  words: readonly string[];
  known: readonly Flag[];
}

export function entryFor(definition: ServerDefinition, request: Request): Entry {
  const { client, words, known } = request;
  const fit = fitOf(request.clientName);
  const line = parseCommandLine(words, known);
  const inDotenv = new Set(
    (line.flags.get("dotenv") ?? []).flatMap((file) => (fs.existsSync(file) ? Object.keys(readDotenv(file)) : [])),
  );
  const open = openSettings(definition, line).filter(({ env }) => env === undefined || !inDotenv.has(env));
  const node = lastingNode();
  // The person's own flag stands, and a setting may have taken a flag's name.
  const added = Object.entries(
    request.isPlain ? {} : { compat: fit.compat, "max-result-bytes": boundFor(definition, fit) },
  )
    .filter(([, value]) => value !== undefined)
    .filter(([name]) => !line.flags.has(name) && known.some((flag) => flag.name === name && !flag.setting))
    .flatMap(([name, value]) => [`--${name}`, String(value)]);
  const command = [...node.command, fs.realpathSync(process.argv[1]!), ...words, ...added];
  const variables = (settings: SettingEntry[]): string[] => settings.flatMap(({ env }) => env ?? []);

  const members = (old: JsonObject): JsonObject => {
    const { envKey = "env" } = client;
    const listed = Array.isArray(old.env_vars) ? (old.env_vars as unknown[]) : [];
    const needsRoot =
      fit.lacksRoots &&
      !line.flags.has("workspace") &&
      !inDotenv.has("MCP_PROJECT_ROOT") &&
      !listed.includes("MCP_PROJECT_ROOT");
    const withheld =
      fit.passes === "harmless"
        ? variables(open.filter(({ secret, env = "" }) => secret || LOOKS_SECRET.test(env)))
        : [];
    const env = {
      ...node.env,
      ...(needsRoot && { MCP_PROJECT_ROOT: "." }),
      ...Object.fromEntries(withheld.map((name) => [name, `\${${name}}`])),
    };
    const own = isObject(old[envKey]) ? old[envKey] : {};
    const missing = Object.keys(env).some((name) => !Object.hasOwn(own, name));
    const passed = fit.passes === "listed" ? [...new Set([...listed, ...variables(open)])] : [];
    return {
      ...launchMembers(client, command),
      ...Object.fromEntries(
        Object.entries(request.isPlain ? {} : (fit.patience ?? {})).filter(([key]) => !(key in old)),
      ),
      ...(passed.length > 0 && { env_vars: passed }),
      ...(missing && { [envKey]: { ...env, ...own } }),
    };
  };

  // A host that is started from a desktop does not have this shell's variables, so they count as unset.
  const unset = open.filter(({ required, isServed }) => required && isServed);
  const flags = unset.flatMap(({ name, env }) => (env ? [] : `--set ${name}=VALUE`));
  const where = fit.passes ? "Set these variables where you start it" : "Give it these variables there";
  const advice = [
    request.isOfProject && fit.trust,
    variables(unset).length > 0 && `${where}: ${variables(unset).join(", ")}.`,
    flags.length > 0 && `It cannot start yet. Install it again, and add after --: ${flags.join(" ")}`,
  ];
  return { members, advice: advice.filter((each) => typeof each === "string") };
}

/** The flag takes the place of the author's bound, so it is left out where that is enough, and is never larger. */
function boundFor(
  { maxResult = Infinity, tools }: ServerDefinition,
  { maxResultBytes: most }: Fit,
): number | undefined {
  if (most === undefined || tools.every((tool) => (tool.maxResult ?? maxResult) <= most)) return undefined;
  return Math.min(most, maxResult);
}

/** The settings that no flag gives: those of the served groups, and of a group that a setting can switch on. */
function openSettings(definition: ServerDefinition, line: CommandLine): (SettingEntry & { isServed: boolean })[] {
  const options = serverOptions(line, definition);
  const { groups } = new Catalog(definition, options, {});
  const switched = definition.groups.filter(({ enabledBy }) => enabledBy !== undefined);
  return definition.settings
    .filter(({ name }) => options.config?.[name] === undefined)
    .map((setting) => ({ ...setting, isServed: setting.group === undefined || groups.has(setting.group) }))
    .filter(({ isServed, group }) => isServed || switched.some(({ name }) => name === group));
}
