import type { ListedTool } from "../../contract/definition.js";

const MAX_QUERY_WORDS = 30;

/** The tools that have any of the query's words, best first. A rare word counts for more, and so does one in a name. */
export function rank<Tool extends ListedTool & { group?: string | undefined }>(
  tools: readonly Tool[],
  query: string,
): Tool[] {
  const entries = tools.map((tool) => ({
    tool,
    name: wordsOf(tool.name),
    summary: wordsOf(
      `${typeof tool.title === "string" ? tool.title : ""} ${tool.group ?? ""} ${tool.description.split("\n", 1)[0]}`,
    ),
    rest: wordsOf(`${tool.description} ${Object.keys(tool.inputSchema.properties ?? {}).join(" ")}`),
    score: tool.name === query ? Infinity : 0,
  }));
  for (const word of [...wordsOf(query)].slice(0, MAX_QUERY_WORDS)) {
    const weights = entries.map(({ name, summary, rest }) =>
      // Of two names with the word, the shorter is more about it.
      name.has(word) ? 3 + 2 / name.size : summary.has(word) ? 2 + 1 / summary.size : Number(rest.has(word)),
    );
    const rarity = Math.log(1 + entries.length / weights.filter(Boolean).length);
    for (const [index, weight] of weights.entries()) if (weight > 0) entries[index]!.score += weight * rarity;
  }
  return entries
    .filter(({ score }) => score > 0)
    .toSorted((a, b) => b.score - a.score)
    .map(({ tool }) => tool);
}

/** Cut so that `issues` meets `issue`. Scripts with no spaces go by character. */
function wordsOf(text: string): Set<string> {
  const spaced = text
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu, " $& ");
  const words = spaced.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return new Set(words.map((word) => word.replace(/(?<=...)(ies|ing|ed|es|(?<!s)s|e|y)$/, "")));
}
