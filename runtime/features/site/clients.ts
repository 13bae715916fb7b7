// The set-up page's steps for each client.
import { isObject } from "../../contract/json.js";
import { isLoopback } from "../../contract/loopback.js";
import { quoted } from "../../contract/quoting.js";
import { CLIENTS } from "../../system/clients.js";
import { entryName } from "../../system/entry-name.js";
import { fitOf } from "../compat/fits.js";
import { fittedFlags, fittedMembers, openSettings, variablesOf } from "../compat/host-entry.js";
import { takesPaths, WORKSPACE } from "./facts.js";
import { codeBlock, type Html, html, jsonText, type Part } from "./html.js";
import type { Serving, Site } from "./site.js";

const SERVER = "/path/to/dist/server.js";
const TOKEN_HEADER = { name: "Authorization", value: "Bearer TOKEN" };
const OWN_HEADER = { name: "NAME", value: "VALUE" };
const TITLES = new Map([
  ["claude-code", "Claude Code"],
  ["claude-desktop", "Claude Desktop"],
  ["cursor", "Cursor"],
  ["vscode", "VS Code"],
  ["codex", "Codex"],
  ["zed", "Zed"],
  ["gemini", "Gemini CLI"],
]);
/** These cannot be relied on to tell a server which folder to work in. */
const NAME_NO_FOLDER = ["claude-desktop", "zed"];

export function clientList(site: Site): Html {
  const items = [...CLIENTS.keys()].map(
    (client, index) =>
      html`<details name="client" id="${client}"${index === 0 && html` open`}><summary>${TITLES.get(client) ?? client}</summary>${site.serving ? overHttp(client, entryName(site.server), site.serving) : onStdio(client, site)}</details>`,
  );
  return html`<h2 id="clients">Clients</h2><div class="clients">${items}</div>`;
}

function onStdio(client: string, site: Site): Part {
  const [format, fit] = [CLIENTS.get(client)!, fitOf(client)];
  const served = new Set(site.groups.filter(({ enabled }) => enabled).map(({ name }) => name));
  for (const group of served)
    site.groups.find(({ name }) => name === group)?.requires.forEach((each) => served.add(each));
  const open = openSettings(site, served);
  const unset = open.filter(({ required, isServed }) => required && isServed);
  const hasWorkspace = NAME_NO_FOLDER.includes(client) && site.tools.some(takesPaths);
  const words = [
    ...(hasWorkspace ? ["--workspace", WORKSPACE] : []),
    ...unset.flatMap(({ name, env }) => (env ? [] : ["--set", `${name}=VALUE`])),
  ];
  const bounds = { maxResult: site.server.maxResult, tools: site.tools };
  const added = fittedFlags(fit, bounds, (name) => !site.settings.some(({ flag }) => flag === name));
  const variables = variablesOf(unset);
  const env = fit.passes ? {} : Object.fromEntries(variables.map((name) => [name, "VALUE"]));
  const entry = fittedMembers(format, fit, { command: ["node", SERVER, ...words, ...added], env, open, hasWorkspace });
  const install = ["node", SERVER, "mcp install", client, ...(words.length > 0 ? ["--", ...words] : [])];
  const where = fit.passes ? "Set these variables where you start the client" : "Give it these variables in the entry";
  return [
    codeBlock(install.join(" "), format.project ? "In the folder where you use the client" : "In a shell"),
    entryBlock(client, entryName(site.server), entry, "Or by hand, in"),
    variables.length > 0 && html`<p>${where}: ${variables.map((name) => html`<code>${name}</code> `)}</p>`,
    fit.trust && html`<p>${fit.trust}</p>`,
  ];
}

function overHttp(client: string, name: string, { url, needsToken, hasOwnSignIn }: Serving): Part {
  const sent = needsToken ? TOKEN_HEADER : hasOwnSignIn ? OWN_HEADER : undefined;
  const headers = sent && { [sent.name]: sent.value };
  const { patience, trust } = fitOf(client);
  if (client === "claude-desktop") return throughBridge(name, url, sent);
  if (client === "claude-code") {
    const header = sent ? ` --header "${sent.name}: ${sent.value}"` : "";
    return codeBlock(`claude mcp add --transport http ${name} ${quoted(url)}${header}`, "In a shell");
  }
  const own: Record<string, object> = {
    vscode: { type: "http", url, headers },
    codex: needsToken ? { url, bearer_token_env_var: "MCP_TOKEN" } : { url, http_headers: headers },
    gemini: { httpUrl: url, headers },
    opencode: { type: "remote", url, headers },
  };
  return [
    entryBlock(client, name, { ...(own[client] ?? { url, headers }), ...patience }, "In"),
    client === "codex" && needsToken && html`<p>Set <code>MCP_TOKEN</code> to the token where you start Codex.</p>`,
    trust && html`<p>${trust}</p>`,
  ];
}

function throughBridge(name: string, url: string, sent: typeof TOKEN_HEADER | undefined): Part {
  const { protocol, hostname } = new URL(url);
  const args = ["-y", "mcp-remote", url, ...(protocol === "http:" ? ["--allow-http"] : [])];
  // On Windows a space in an argument does not reach the bridge whole.
  const entry = sent
    ? {
        command: "npx",
        args: [...args, "--header", `${sent.name}:\${AUTHORIZATION}`],
        env: { AUTHORIZATION: sent.value },
      }
    : { command: "npx", args };
  const mayBePublic = protocol === "https:" && !isLoopback(hostname);
  return [
    html`<p>Its file can only start programs, so the npm package <code>mcp-remote</code> carries the messages.${mayBePublic && " If the internet reaches this address, you can add it under Settings, Connectors instead."}</p>`,
    entryBlock("claude-desktop", name, entry, "In"),
  ];
}

function entryBlock(client: string, name: string, entry: object, lead: string): Html {
  const { key, project = "claude_desktop_config.json" } = CLIENTS.get(client)!;
  const text = project.endsWith(".toml")
    ? [`[${key}.${name}]`, ...tomlPairs(entry)].join("\n")
    : jsonText({ [key]: { [name]: entry } });
  return codeBlock(text, `${lead} ${project}`);
}

/** JSON's numbers, strings and lists of them are TOML's too. */
function tomlPairs(table: object): string[] {
  return Object.entries(table)
    .filter(([, value]) => value !== undefined)
    .map(
      ([key, value]) => `${key} = ${isObject(value) ? `{ ${tomlPairs(value).join(", ")} }` : JSON.stringify(value)}`,
    );
}
