// The site for language models: `llms.txt`, and the Markdown pages that it links to.
import { isHidden } from "../../contract/definition.js";
import { argumentsOf, factsOf, outputOf, snippetsOf } from "./facts.js";
import { type FieldRow, withNotes } from "./field-rows.js";
import { contentsOf } from "./index-page.js";
import { markdownBlock, markdownCode, markdownText } from "./markdown.js";
import type { Page, Site } from "./site.js";
import { summaryOf } from "./summary.js";

export function llmsIndex(site: Site): string {
  const { server, serving, groups } = site;
  const link = ({ entry, path, kind }: Page): string =>
    `- [${line(entry.name)}](${path}.md): ${line(summaryOf(entry.description ?? ""))} (${entry.hints?.join(", ") ?? kind})`;
  const lists = site.sections.flatMap(({ title, pages }) => {
    const links = pages.filter(({ entry }) => !isHidden(entry)).map(link);
    return links.length > 0 ? [`## ${line(title)}`, links.join("\n")] : [];
  });
  const groupNotes = groups.map(({ name, description, instructions, enabled }) =>
    [`- Group ${markdownCode(name)}${enabled ? "" : ", off by default"}.`, description, instructions]
      .map((text, index) => (index === 0 ? text : line(text ?? "")))
      .join(" ")
      .trim(),
  );
  const tools = site.tools.filter((tool) => !isHidden(tool));
  return document(site, site.title, [
    `> An MCP server with ${contentsOf({ ...site, tools })}${serving ? `, at ${serving.url}` : ""}.`,
    markdownText(server.instructions ?? ""),
    groupNotes.join("\n"),
    ...lists,
  ]);
}

export function llmsPage(site: Site, page: Page): string {
  const { name, title = "", description = "", group, hints } = page.entry;
  const facts = [
    ...(group ? [`- Group: ${markdownCode(group)}`] : []),
    ...(hints ? [`- Hints: ${hints.join(", ")}`] : []),
    ...factsOf(page).map(({ label, words = [], code = [] }) =>
      [`- ${label}:`, words, code.map(markdownCode)].flat().join(" "),
    ),
  ];
  const examples = (page.kind === "tool" ? (page.entry.examples ?? []) : []).flatMap((example) => [
    `## Example${example.description ? `: ${line(example.description)}` : ""}`,
    ...snippetsOf(example).map(
      ({ caption, text, language }) => `${line(caption)}:\n\n${markdownBlock(text, language)}`,
    ),
  ]);
  return document(site, name, [
    line(title),
    markdownText(description),
    facts.join("\n"),
    fields("Arguments", argumentsOf(page), "required"),
    fields("Output", outputOf(page), "always"),
    ...examples,
  ]);
}

function fields(heading: string, rows: readonly FieldRow[], whenRequired: string): string {
  const items = rows.map(withNotes).map((row) => {
    const marks = [
      markdownCode(row.type),
      row.required && whenRequired,
      row.default && `default ${markdownCode(row.default)}`,
    ];
    return `- ${markdownCode(row.name)} (${marks.filter(Boolean).join(", ")})${row.notes && `: ${line(row.notes)}`}`;
  });
  return rows.length > 0 ? `## ${heading}\n\n${items.join("\n")}` : "";
}

function document(site: Site, title: string, blocks: readonly string[]): string {
  return `${[`# ${line(title)}\n<!-- ${site.$comment} -->`, ...blocks].filter(Boolean).join("\n\n")}\n`;
}

function line(text: string): string {
  return markdownText(text.replace(/\s+/g, " "));
}
