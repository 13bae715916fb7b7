// What every page shares.
import type { Hint } from "../../contract/definition.js";
import { HINT_MEANINGS } from "./facts.js";
import { type FieldRow, withNotes } from "./field-rows.js";
import { type Html, html, inline, type Part } from "./html.js";
import type { Serving, Site } from "./site.js";

export interface Frame {
  path: string;
  title?: string;
  summary?: string;
  /** Stands beside the page on a wide screen, and after it on a narrow one. */
  aside?: Part;
}

/** Nothing is inline, and nothing comes from elsewhere. */
export function contentPolicy({ serving }: Pick<Site, "serving">): string {
  // Browsers differ on whether a file's neighbours count as its own origin.
  const own = serving ? "'self'" : "'self' file:";
  const calls = serving?.build ? "; connect-src 'self'" : "";
  return `default-src 'none'; script-src ${own}; style-src ${own}; img-src data:; base-uri 'none'; form-action ${own}${calls}`;
}

export function rootOf(path: string): string {
  return "../".repeat(path.split("/").length - 1);
}

export function layout(site: Site, { path, title, summary, aside }: Frame, content: Part): string {
  const root = rootOf(path);
  const link = (target: string, text: string): Html =>
    html`<a href="${root}${target}.html"${target === path && html` aria-current="page"`}>${text}</a>`;
  return html`<!doctype html>
<!-- ${site.$comment} -->
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${contentPolicy(site)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
${summary && html`<meta name="description" content="${summary}">`}
<title>${title && `${title} · `}${site.title}</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="${root}site.css">
<script src="${root}site.js"></script>
${site.serving?.build && html`<script src="${root}dev.js" defer></script>`}
</head>
<body>
<a class="skip" href="#content">Skip to the content</a>
<header class="top"><div>
<a class="brand" href="${root}index.html">${site.title}</a>
${path !== "index" && html`<form role="search" class="scripted" action="${root}index.html">${searchBox("Search")}</form>`}
<nav aria-label="Site">${link("index", "Reference")}${link("setup", "Set up")}<button id="theme" class="scripted" type="button" aria-label="Dark theme" title="Switch between light and dark"></button></nav>
</div></header>
<div class="columns">
<main id="content" tabindex="-1">${site.serving?.build && buildPanel(site.serving)}${content}</main>
${aside}
</div>
<footer><span>${site.server.name} ${site.server.version}</span><a href="${root}llms.txt">llms.txt</a></footer>
</body>
</html>
`.markup;
}

/** Where a page under `toolwright dev` tells of the build, and takes what the server wants of a caller. */
function buildPanel({ build, needsToken, hasOwnSignIn }: Serving): Html {
  return html`<div id="build" role="status" data-build="${build}"></div>
${(needsToken || hasOwnSignIn) && html`<label class="headers">Headers for this tab's requests, one to a line<textarea id="headers" rows="1" placeholder="${needsToken ? "Authorization: Bearer TOKEN" : "Name: value"}" spellcheck="false" autocapitalize="off" autocomplete="off"></textarea></label>`}`;
}

export function searchBox(placeholder: string): Html {
  return html`<span class="search"><input id="search" name="q" type="search" placeholder="${placeholder}" aria-label="Search" aria-keyshortcuts="/" autocomplete="off" autocapitalize="off" spellcheck="false"><kbd aria-hidden="true">/</kbd></span>`;
}

export function badge(hint: Hint): Html {
  return html`<span class="badge ${hint}" title="${HINT_MEANINGS[hint]}">${hint}</span>`;
}

/** `marks` gives what is said of a field beside its type. */
export function fieldList<Row extends FieldRow>(rows: readonly Row[], marks: (row: Row) => Part): Html {
  const field = (row: Row): Html => {
    const [, parent, own] = /^(.*\.)?(.*)$/s.exec(row.name)!;
    const { notes } = withNotes(row);
    return html`<div${parent && html` class="nested"`}><dt><code class="name">${parent && html`<span>${parent}</span>`}${own}</code> <code class="type">${row.type}</code> ${marks(row)} ${row.default !== undefined && html`<span class="mark">default <code>${row.default}</code></span>`}</dt><dd>${inline(notes)}</dd></div>\n`;
  };
  return html`<dl class="fields">${rows.map(field)}</dl>`;
}

export function requiredMark({ required }: FieldRow): Part {
  return required && html`<span class="mark required">required</span>`;
}
