// How to reach the server of one entry.
import fs from "node:fs";
import path from "node:path";
import { parse } from "dotenv";
import type { UpstreamTarget } from "toolwright/upstream";
import { type Expand, expansionFor, fromHome, variable } from "./expansion.js";
import { type ConfigFile, isInPlace } from "./hosts.js";
import { readText } from "./read-config.js";
import { asText, badConfig, type Entry, mapOf, namesIn } from "./values.js";

/** Undefined for a server on stdio. */
export function urlOf(entry: Entry): string | undefined {
  const url = entry.httpUrl ?? entry.url ?? entry.serverUrl;
  return typeof url === "string" && transportOf(entry) !== "stdio" ? url : undefined;
}

function transportOf(entry: Entry): unknown {
  return entry.type ?? entry.transport ?? entry.transportType;
}

export function targetOf(config: ConfigFile, entry: Entry, workspace: string | undefined): UpstreamTarget {
  const expand = expansionFor(config, workspace);
  const url = urlOf(entry);
  return url === undefined ? stdioTarget(config, entry, workspace, expand) : httpTarget(entry, expand(url), expand);
}

function stdioTarget(config: ConfigFile, entry: Entry, workspace: string | undefined, expand: Expand): UpstreamTarget {
  if (typeof entry.command !== "string" || entry.command === "")
    throw badConfig("Its entry has neither a command nor a url.");
  const args = entry.args || [];
  if (!Array.isArray(args)) throw badConfig('Its "args" is not a list.');
  const word = (value: unknown): string =>
    config.host === "vscode" ? fromHome(expand(asText(value))) : expand(asText(value));
  // A host starts its servers in the folder that it has open.
  const defaultCwd = isInPlace(config) ? workspace : undefined;
  let cwd = asText(entry.cwd) ? path.resolve(defaultCwd ?? "", word(entry.cwd)) : undefined;
  if (cwd !== undefined && !fs.statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
    if (config.host !== "vis") throw badConfig(`Its "cwd", ${cwd}, is not a folder.`);
    cwd = undefined;
  }
  const program = word(entry.command);
  const isRelative = path.basename(program) !== program && !path.isAbsolute(program);
  const envFile = asText(entry.envFile) && path.resolve(defaultCwd ?? "", word(entry.envFile));
  return {
    command: [isRelative ? path.resolve(cwd ?? defaultCwd ?? "", program) : program, ...args.map(word)],
    env: { ...(envFile && parse(readText(envFile))), ...variablesOf(config, entry, expand) },
    cwd,
    defaultCwd,
  };
}

function variablesOf({ host }: ConfigFile, entry: Entry, expand: Expand): Record<string, string | undefined> {
  const forwarded = [entry.env_vars ?? []].flat().flatMap((each) => namesIn(mapOf(each).name ?? each));
  const stated = Object.entries(mapOf(entry.env ?? entry.environment)).map(([name, value]) => {
    const text = value === null ? undefined : expand(asText(value), true);
    const isAppended = host === "vscode" && name.toUpperCase() === "PATH" && text && process.env.PATH;
    return [name, isAppended ? process.env.PATH + path.delimiter + text : text];
  });
  return Object.fromEntries([...forwarded.map((name) => [name, process.env[name]]), ...stated]);
}

function httpTarget(entry: Entry, url: string, expand: Expand): UpstreamTarget {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url) || new URL(url).username)
    throw badConfig("Its url is not an http(s) one, or holds a user name.");
  if (entry.headersHelper !== undefined && entry.headers === undefined)
    throw badConfig('The gateway runs no "headersHelper". Put the headers in "headers".');
  const token = entry.bearer_token_env_var;
  const all = [
    ...Object.entries(mapOf(entry.headers ?? entry.http_headers)).map(([name, text]) => [
      name,
      expand(asText(text), true),
    ]),
    // Codex leaves out a header whose variable is unset or blank.
    ...Object.entries(mapOf(entry.env_http_headers))
      .map(([name, source]) => [name, process.env[asText(source)] ?? ""])
      .filter(([, value]) => value!.trim()),
    ...(typeof token === "string" ? [["Authorization", `Bearer ${variable(token)}`]] : []),
  ];
  // A later header replaces an earlier one, in whatever case each is spelled.
  const headers = Object.fromEntries(new Map(all.map((header) => [header[0]!.toLowerCase(), header])).values());
  return { url, headers, isLegacySse: entry.httpUrl === undefined && transportOf(entry) === "sse" };
}
