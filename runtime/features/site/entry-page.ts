// The page of a tool, a resource or a prompt.
import { isHidden } from "../../contract/definition.js";
import { argumentsOf, commandOf, factsOf, HINT_MEANINGS, outputOf, snippetsOf, takesPaths } from "./facts.js";
import { callForm } from "./form.js";
import { codeBlock, type Html, html, inline, jsonText, type Part, prose } from "./html.js";
import { anchorOf } from "./index-page.js";
import { badge, fieldList, layout, requiredMark } from "./layout.js";
import type { CatalogTool, Page, Section, Site } from "./site.js";
import { summaryOf } from "./summary.js";

/** Listing a whole group on each of its pages would make the site grow with the square of its size. */
const NEIGHBOURS = 30;

export function entryPage(site: Site, section: Section, page: Page): string {
  const { name, title, description = "", hints = [] } = page.entry;
  const hasForm = page.kind === "tool" && site.serving?.build !== undefined;
  const [input, output] = [argumentsOf(page), outputOf(page)];
  const facts = [
    ...hints.map((hint) => html`<div><dt>${badge(hint)}</dt><dd>${HINT_MEANINGS[hint]}</dd></div>`),
    ...factsOf(page).map(
      ({ label, words, code = [] }) =>
        html`<div><dt>${label}</dt><dd>${words}${code.map((each) => html` <code>${each}</code>`)}</dd></div>`,
    ),
  ];
  return layout(
    site,
    { path: page.path, title: name, summary: summaryOf(description), aside: neighbours(section, page) },
    html`<p class="trail"><a href="../index.html#${anchorOf(section)}">${section.title}</a> / ${page.kind}${!isHidden(page.entry) && html`<a href="../${page.path}.md">Markdown</a>`}</p>
<h1><code>${name}</code></h1>
${title && html`<p class="lead">${title}</p>`}
${prose(description)}
${section.group?.enabled === false && html`<p class="note">Its group is off by default. Switch it on with <code>MCP_ENABLE_TOOL_GROUPS=${section.group.name}</code>.</p>`}
${facts.length > 0 && html`<dl class="facts">${facts}</dl>`}
${hasForm && callForm(page.entry)}
${page.kind !== "resource" && html`<h2 id="arguments">Arguments</h2>${input.length > 0 ? fieldList(input, requiredMark) : html`<p>It takes no named arguments.</p>`}`}
${page.kind === "tool" && takesPaths(page.entry) && html`<p class="note">Its paths lie in <a href="../setup.html#workspace">the workspace</a>, which the server must have been given.</p>`}
${output.length > 0 && html`<h2 id="output">Output</h2>${fieldList(output, (row) => row.required && html`<span class="mark">always</span>`)}`}
${page.kind === "tool" && [examples(site, page.entry), schemas(page.entry)]}`,
  );
}

function examples(site: Site, tool: CatalogTool): Part {
  const shown = (tool.examples ?? []).map(
    (example, index, all) => html`<section class="example">
${(example.description ?? all.length > 1) && html`<h3>${inline(example.description ?? `Example ${index + 1}`)}</h3>`}
${snippetsOf(example).map(({ text, caption }) => codeBlock(text, caption))}
${codeBlock(commandOf(site, tool, example), "From a shell")}
</section>`,
  );
  return shown.length > 0 && html`<h2 id="examples">Examples</h2>${shown}`;
}

function schemas({ inputSchema, outputSchema }: CatalogTool): Html {
  return html`<details><summary>JSON Schema</summary>${codeBlock(jsonText(inputSchema), "inputSchema")}${outputSchema && codeBlock(jsonText(outputSchema), "outputSchema")}</details>`;
}

function neighbours(section: Section, current: Page): Html {
  const { pages, title } = section;
  const first = Math.max(0, Math.min(pages.indexOf(current) - NEIGHBOURS / 2, pages.length - NEIGHBOURS));
  const links = pages
    .slice(first, first + NEIGHBOURS)
    .map(
      (page) =>
        html`<li><a href="../${page.path}.html"${page === current && html` aria-current="page"`}>${page.entry.name}${page.kind !== "tool" && html` <small>${page.kind}</small>`}</a></li>`,
    );
  return html`<nav class="beside" aria-label="In this group"><h2>${title}</h2><ul>${links}</ul>${pages.length > NEIGHBOURS && html`<a href="../index.html#${anchorOf(section)}">All ${pages.length}</a>`}</nav>`;
}
