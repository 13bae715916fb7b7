import { isHidden } from "../../contract/definition.js";
import { entryPage } from "./entry-page.js";
import { indexPage } from "./index-page.js";
import { llmsIndex, llmsPage } from "./llms.js";
import { html } from "./html.js";
import { layout, rootOf } from "./layout.js";
import { setupPage } from "./setup-page.js";
import { arrange, type Serving, type SiteCatalog } from "./site.js";

/** Every file of the docs site, by its path. Each is made only when it is asked for. */
export function siteFiles(
  catalog: SiteCatalog,
  assets: Readonly<Record<string, string>>,
  serving?: Serving,
): Map<string, () => string> {
  const site = arrange(catalog, serving);
  const files = new Map([
    ["index.html", () => indexPage(site)],
    ["setup.html", () => setupPage(site)],
    ["llms.txt", () => llmsIndex(site)],
  ]);
  for (const name of ["site.css", "site.js", ...(serving?.build ? ["dev.js"] : [])]) {
    files.set(name, () => assets[name]!);
  }
  for (const section of site.sections) {
    for (const page of section.pages) {
      files.set(`${page.path}.html`, () => entryPage(site, section, page));
      if (!isHidden(page.entry)) files.set(`${page.path}.md`, () => llmsPage(site, page));
    }
  }
  return files;
}

export function missingPage(catalog: SiteCatalog, serving: Serving, path: string): string {
  return layout(
    arrange(catalog, serving),
    { path, title: "No such page" },
    html`<h1>No such page</h1><p class="lead">This server has no such page. <a href="${rootOf(path)}index.html">See all that it serves.</a></p>`,
  );
}
