// Text from a spec, as Markdown that shows it as written.

/** A code span is kept, since descriptions use them. Nothing else becomes markup. */
export function markdownText(text: string): string {
  return text.trim().split("\n").map(escapeLine).join("\n");
}

/** For a table, where a line break or a bar would end the cell. */
export function markdownCell(text: string): string {
  return markdownText(text).replaceAll("|", "\\|").replace(/\n+/g, "<br>");
}

export function markdownCode(text: string): string {
  const line = text.replaceAll("\n", " ");
  const fence = "`".repeat(longestRun(line) + 1);
  return fence.length > 1 ? `${fence} ${line} ${fence}` : `${fence}${line}${fence}`;
}

export function markdownBlock(text: string, language: string): string {
  const fence = "`".repeat(Math.max(3, longestRun(text) + 1));
  return `${fence}${language}\n${text}\n${fence}`;
}

function escapeLine(line: string): string {
  const escaped = line
    .trim()
    .replace(/`[^`]+`(?!`)|[\\`*[\]<>~$]|&(?=#?\w+;)|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])/g, (found) => {
      if (found.length > 1) return found;
      return { "<": "&lt;", ">": "&gt;", "&": "&amp;" }[found] ?? `\\${found}`;
    });
  // A list stays a list, but a heading, a rule or a table would break the page's own structure.
  return /^(#|[-=:| ]+$)/.test(escaped) && !escaped.startsWith("|") ? `\\${escaped}` : escaped;
}

function longestRun(text: string): number {
  return Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length));
}
