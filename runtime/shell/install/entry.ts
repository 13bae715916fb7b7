// The server's entry in a host's file, fitted to that host.
import fs from "node:fs";
import type { ServerDefinition } from "../../contract/definition.js";
import type { JsonObject } from "../../contract/json.js";
import { Catalog } from "../../core/catalog.js";
import { fitOf } from "../../features/compat/fits.js";
import { fittedFlags, fittedMembers, openSettings, variablesOf } from "../../features/compat/host-entry.js";
import type { Client } from "../../system/clients.js";
import { readDotenv } from "../dotenv.js";
import { type Flag, parseCommandLine } from "../flags.js";
import { serverOptions } from "../options.js";
import { lastingNode } from "./lasting-node.js";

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
  const options = serverOptions(line, definition);
  const open = openSettings(definition, new Catalog(definition, options, {}).groups).filter(
    ({ name, env }) => options.config?.[name] === undefined && (env === undefined || !inDotenv.has(env)),
  );
  const node = lastingNode();
  // The person's own flag stands, and a setting may have taken a flag's name.
  const isFree = (name: string): boolean =>
    !line.flags.has(name) && known.some((flag) => flag.name === name && !flag.setting);
  const added = request.isPlain ? [] : fittedFlags(fit, definition, isFree);
  const command = [...node.command, fs.realpathSync(process.argv[1]!), ...words, ...added];
  const hasWorkspace = line.flags.has("workspace") || inDotenv.has("MCP_PROJECT_ROOT");
  const members = (old: JsonObject): JsonObject =>
    fittedMembers(
      client,
      request.isPlain ? { ...fit, patience: {} } : fit,
      { command, env: node.env, open, hasWorkspace },
      old,
    );

  // A host that is started from a desktop does not have this shell's variables, so they count as unset.
  const unset = open.filter(({ required, isServed }) => required && isServed);
  const flags = unset.flatMap(({ name, env }) => (env ? [] : `--set ${name}=VALUE`));
  const where = fit.passes ? "Set these variables where you start it" : "Give it these variables there";
  const advice = [
    request.isOfProject && fit.trust,
    variablesOf(unset).length > 0 && `${where}: ${variablesOf(unset).join(", ")}.`,
    definition.authenticate !== undefined &&
      !line.flags.has("principal") &&
      "Its sign-in does not run on stdio. If its tools need a caller, install it again, and add after --: --principal JSON",
    flags.length > 0 && `It cannot start yet. Install it again, and add after --: ${flags.join(" ")}`,
  ];
  return { members, advice: advice.filter((each) => typeof each === "string") };
}
