// How to add the server to a client, and how to configure it.
import { CLIENTS, launchMembers } from "../../system/clients.js";
import { entryName } from "../../system/entry-name.js";

import { quoted } from "../../contract/quoting.js";
import { Slot } from "../../contract/schema/shape.js";
import { PROGRAM } from "./facts.js";
import { rowOf } from "./field-rows.js";
import { codeBlock, type Html, html, jsonText, type Part, prose } from "./html.js";
import { fieldList, layout } from "./layout.js";
import type { Serving, Site } from "./site.js";

const CLIENT_TITLES = new Map([
  ["claude-code", "Claude Code"],
  ["claude-desktop", "Claude Desktop"],
  ["cursor", "Cursor"],
  ["vscode", "VS Code"],
  ["codex", "Codex"],
  ["zed", "Zed"],
  ["gemini", "Gemini CLI"],
]);

export function setupPage(site: Site): string {
  const name = entryName(site.server);
  return layout(
    site,
    { path: "setup", title: "Set up" },
    html`<h1>Set up</h1>
${site.serving ? overHttp(name, site.serving) : onStdio(name)}
${groups(site)}
${settings(site)}`,
  );
}

function clientList(clients: readonly (readonly [client: string, steps: Part])[]): Html {
  const items = clients.map(
    ([client, steps], index) =>
      html`<details name="client"${index === 0 && html` open`}><summary>${CLIENT_TITLES.get(client) ?? client}</summary>${steps}</details>`,
  );
  return html`<h2 id="clients">Clients</h2><div class="clients">${items}</div>`;
}

/** An entry in a client's own file. JSON's strings and lists of them are TOML's too. */
function entryBlock(client: string, name: string, entry: object, lead: string): Html {
  const { key, project = "the client's settings file" } = CLIENTS.get(client)!;
  const lines = Object.entries(entry).flatMap(([member, value]) =>
    value ? `${member} = ${JSON.stringify(value)}` : [],
  );
  const text = project.endsWith(".toml")
    ? [`[${key}.${name}]`, ...lines].join("\n")
    : jsonText({ [key]: { [name]: entry } });
  return codeBlock(text, `${lead} ${project}`);
}

function onStdio(name: string): Html {
  const clients = Array.from(CLIENTS, ([client, format]): [string, Part] => [
    client,
    [
      codeBlock(`${PROGRAM} mcp install ${client}`, "In the server's folder"),
      entryBlock(client, name, launchMembers(format, ["node", "/path/to/dist/server.js"]), "Or by hand, in"),
    ],
  ]);
  return html`<p class="lead">The server is <code>dist/server.js</code>, which <code>toolwright generate</code> builds. It needs Node 20.11 or later. A client starts it and talks to it on stdio.</p>
${clientList(clients)}
<h2 id="http">Over HTTP</h2>
<p>This serves any Streamable HTTP client at <code>http://127.0.0.1:3000/mcp</code>.</p>
${codeBlock(`${PROGRAM} --http`, "In the server's folder")}`;
}

function overHttp(name: string, { url, needsToken, hasOwnSignIn }: Serving): Html {
  const headers = needsToken ? { Authorization: "Bearer TOKEN" } : undefined;
  const header = needsToken ? ' --header "Authorization: Bearer TOKEN"' : "";
  const command = (program: string): Html =>
    codeBlock(`${program} mcp add --transport http ${name} ${quoted(url)}${header}`, "In a shell");
  return html`<p class="lead">This server speaks Streamable HTTP.${needsToken && html` Each request needs a bearer token, which stands as <code>TOKEN</code> here.`}${hasOwnSignIn && " It has its own sign-in: add the header that its operator gives you to each entry below."}</p>
${codeBlock(url, "Its address")}
${clientList([
  ["claude-code", command("claude")],
  ["cursor", entryBlock("cursor", name, { url, headers }, "In")],
  ["vscode", entryBlock("vscode", name, { type: "http", url, headers }, "In")],
  ["codex", entryBlock("codex", name, { url, bearer_token_env_var: needsToken && "MCP_TOKEN" }, "In")],
  ["gemini", command("gemini")],
])}`;
}

function groups({ groups: all, serving }: Site): Part {
  const items = all.map(
    ({ name, description, enabled, requires, instructions }) => html`<div>
<dt><code class="name">${name}</code> ${!enabled && html`<span class="mark">off by default</span>`} ${requires.length > 0 && html`<span class="mark">requires ${requires.join(", ")}</span>`}</dt>
<dd>${prose(description)}${instructions && html`<details><summary>What the model is told</summary>${prose(instructions)}</details>`}</dd>
</div>`,
  );
  const choosing = html`<p><code>--groups a,b</code> serves those groups alone, and <code>MCP_ENABLE_TOOL_GROUPS=a,b</code> adds to the default set.</p>`;
  return all.length > 0 && html`<h2 id="groups">Groups</h2>${!serving && choosing}<dl class="fields">${items}</dl>`;
}

function settings({ settings: all, serving }: Site): Part {
  const rows = all.map((setting) => {
    const row = rowOf(setting.name, Slot.of(setting.schema), setting.required === true);
    // On a running server a default is often the value.
    return { ...row, default: serving ? undefined : row.default, setting };
  });
  const list = fieldList(rows, ({ required, setting: { env, flag, secret, group } }) => [
    required && html`<span class="mark required">required${group && ` with ${group}`}</span> `,
    secret && html`<span class="mark">secret</span> `,
    [env, flag && `--${flag}`].map((source) => source && html`<span class="mark"><code>${source}</code></span> `),
  ]);
  return (
    all.length > 0 &&
    html`<h2 id="settings">Settings</h2>
<p>A value comes from <code>--set NAME=VALUE</code> or the setting's flag, else its variable, else its default.</p>${list}`
  );
}
