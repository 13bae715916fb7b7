// The front page: every entry, with the search and the filters.
import { counted } from "../../contract/counted.js";
import { HINTS } from "../../contract/definition.js";
import { wordsIn } from "../search/rank.js";
import { HINT_MEANINGS } from "./facts.js";
import { type Html, html, inline, type Part, prose } from "./html.js";
import { badge, layout, searchBox } from "./layout.js";
import type { Page, Section, Site } from "./site.js";
import { summaryOf } from "./summary.js";

/** Every reader loads what is searched, so a long description is searched only so far. */
const MOST_OTHER_WORDS = 300;

export function contentsOf({ tools, resources, prompts }: Pick<Site, "tools" | "resources" | "prompts">): string {
  const others = [
    resources.length > 0 && counted(resources.length, "resource"),
    prompts.length > 0 && counted(prompts.length, "prompt"),
  ];
  return new Intl.ListFormat("en-GB").format([
    counted(tools.length, "tool"),
    ...others.filter((each) => each !== false),
  ]);
}

export function indexPage(site: Site): string {
  const summary = `An MCP server with ${contentsOf(site)}.`;
  return layout(
    site,
    { path: "index", summary },
    html`<h1>${site.title}</h1>
<p class="lead">${summary} <a href="setup.html">Add it to your client.</a></p>
${prose(site.server.instructions)}
${filters(site)}
<ul id="found" class="entries" aria-label="Search results" hidden></ul>
<div id="sections">${site.sections.map(section)}</div>`,
  );
}

export function anchorOf({ group }: Section): string {
  return group ? `group-${group.name}` : "always-on";
}

function filters({ sections, tools }: Site): Html {
  const hints = HINTS.filter((hint) => tools.some((tool) => tool.hints.includes(hint)));
  const options = sections.map(
    (each) => html`<option value="${anchorOf(each)}">${each.title} (${each.pages.length})</option>`,
  );
  const chips = hints.map(
    (hint) =>
      html`<label class="chip ${hint}" title="${HINT_MEANINGS[hint]}"><input type="checkbox" name="hint" value="${hint}">${hint}</label>`,
  );
  return html`<form id="filters" role="search" class="scripted">
<div>${searchBox("Search names, descriptions and arguments")}${sections.length > 1 && html`<select name="group" aria-label="Group"><option value="">All groups</option>${options}</select>`}</div>
<div role="group" aria-label="Hints">${chips}<span id="tally" role="status"></span><button type="reset" hidden>Clear</button></div>
</form>`;
}

function section(shown: Section): Html {
  const { group, title, pages } = shown;
  return html`<section id="${anchorOf(shown)}">
<h2>${title}${group?.enabled === false && html` <a class="badge" href="setup.html#groups">off by default</a>`}</h2>
${prose(group?.description)}
<ul class="entries">${pages.map(row)}</ul>
</section>`;
}

function row(page: Page): Html {
  const { name, description = "", hints = [] } = page.entry;
  const badges: Part = page.kind === "tool" ? hints.map(badge) : html`<span class="badge">${page.kind}</span>`;
  return html`<li data-hints="${hints.join(" ")}" data-words="${wordsOf(page)}"><a href="${page.path}.html">${name}</a><span>${badges}</span><p>${inline(summaryOf(description))}</p></li>\n`;
}

/** The words of its name, of its summary and of the rest, as `find_tools` has them. */
function wordsOf(page: Page): string {
  const { aliases, description = "" } = page.entry;
  const others = page.kind === "resource" ? [page.kind, page.entry.uri, page.entry.uriTemplate] : [page.kind];
  const inputSchema = page.kind === "tool" ? page.entry.inputSchema : (page.entry.checkedInput ?? {});
  // A reader may also ask for another name, or for the prompts or the resources.
  const more = [aliases, page.kind === "tool" ? [] : others].flat().join(" ");
  const { name, summary, rest } = wordsIn({ ...page.entry, description: `${description}\n${more}`, inputSchema });
  const unsaid = [...rest].filter((word) => !name.has(word) && !summary.has(word)).slice(0, MOST_OTHER_WORDS);
  return [name, summary, unsaid].map((words) => [...words].join(" ")).join("|");
}
