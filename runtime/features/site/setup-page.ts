// How to add the server to a client, and how to configure it.
import { Slot } from "../../contract/schema/shape.js";
import { clientList } from "./clients.js";
import { PROGRAM, takesPaths, WORKSPACE } from "./facts.js";
import { rowOf } from "./field-rows.js";
import { codeBlock, type Html, html, type Part, prose } from "./html.js";
import { fieldList, layout } from "./layout.js";
import type { Serving, Site } from "./site.js";

export function setupPage(site: Site): string {
  return layout(
    site,
    { path: "setup", title: "Set up" },
    html`<h1>Set up</h1>
${site.serving ? overHttp(site, site.serving) : onStdio(site)}
${site.tools.some(takesPaths) && workspace(site)}
${groups(site)}
${settings(site)}`,
  );
}

function onStdio(site: Site): Html {
  return html`<p class="lead">The server is <code>dist/server.js</code>, which <code>toolwright generate</code> builds. It needs Node 20.11 or later. A client starts it and talks to it on stdio.</p>
<p>Put your own in place of each <code>/path/to/…</code> and <code>VALUE</code>. A client that is started from a desktop may not find <code>node</code>, so an entry by hand may need its whole path.</p>
${clientList(site)}
<h2 id="http">Over HTTP</h2>
<p>This serves any Streamable HTTP client at <code>http://127.0.0.1:3000/mcp</code>.${site.settings.some(({ required }) => required) && html` Give it the required <a href="#settings">settings</a> too.`}</p>
${codeBlock(`${PROGRAM} --http${site.tools.some(takesPaths) ? ` --workspace ${WORKSPACE}` : ""}`, "In the server's folder")}`;
}

function overHttp(site: Site, { url, needsToken, hasOwnSignIn }: Serving): Html {
  return html`<p class="lead">This server speaks Streamable HTTP.${needsToken && html` Each request needs a bearer token, which stands as <code>TOKEN</code> here.`}${hasOwnSignIn && html` It has its own sign-in. The header that its operator gives you stands as <code>NAME</code> and <code>VALUE</code> here.`}</p>
${codeBlock(url, "Its address")}
${clientList(site)}`;
}

function workspace({ serving }: Site): Html {
  const where = serving
    ? html`<p>It is on the server's machine, and the operator names it with <code>--workspace DIR</code>. An example from a shell needs that, since it has no session that could name another.</p>`
    : html`<p><code>--workspace DIR</code> names it, or else <code>MCP_PROJECT_ROOT</code>, or else the client's first root. For a tool that is run from a shell, the current folder comes last.</p>`;
  return html`<h2 id="workspace">The workspace</h2>
<p>Some tools take paths, which must lie in one folder, the workspace. While there is none, such a call fails with <code>no-workspace</code>.</p>${where}`;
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
