// The ranking of `find_tools` and of the docs site. It also runs in a browser, and so imports nothing.

const MAX_QUERY_WORDS = 30;

interface Searched {
  name: string;
  title?: unknown;
  group?: string | undefined;
  description: string;
  inputSchema: { properties?: unknown };
}

/** What an entry is found by. */
export interface Words {
  name: ReadonlySet<string>;
  summary: ReadonlySet<string>;
  rest: ReadonlySet<string>;
}

export function wordsIn({ name, title, group = "", description, inputSchema }: Searched): Words {
  const fields = Object.entries((inputSchema.properties ?? {}) as Record<string, { enum?: unknown[] }>);
  const choices = fields.flatMap(([, field]) => field.enum ?? []).filter((choice) => typeof choice === "string");
  return {
    name: wordsOf(name),
    summary: wordsOf(`${typeof title === "string" ? title : ""} ${group} ${description.split("\n", 1)[0]}`),
    rest: wordsOf([...fields.map(([field]) => field), description, ...choices].join(" ")),
  };
}

/**
 * The entries that have any of the query's words, best first. A rare word counts for more, and so does one in a name.
 * While someone `isTyping`, a last word that no entry has is taken as the start of one.
 */
export function rank<Entry extends { name: string }>(
  entries: readonly Entry[],
  query: string,
  wordsFor: (entry: Entry) => Words,
  isTyping = false,
): Entry[] {
  const scored = entries.map((entry) => ({ entry, ...wordsFor(entry), score: entry.name === query ? Infinity : 0 }));
  const weightsBy = (has: (words: ReadonlySet<string>) => boolean): number[] =>
    scored.map(({ name, summary, rest }) =>
      // Of two names with the word, the shorter is more about it.
      has(name) ? 3 + 2 / name.size : has(summary) ? 2 + 1 / summary.size : Number(has(rest)),
    );
  const asked = [...wordsOf(query)].slice(0, MAX_QUERY_WORDS);
  for (const word of asked) {
    let weights = weightsBy((words) => words.has(word));
    if (isTyping && word === asked.at(-1) && !weights.some(Boolean))
      weights = weightsBy((words) => [...words].some((each) => each.startsWith(word)));
    const rarity = Math.log(1 + scored.length / weights.filter(Boolean).length);
    for (const [index, weight] of weights.entries()) if (weight > 0) scored[index]!.score += weight * rarity;
  }
  return scored
    .filter(({ score }) => score > 0)
    .toSorted((a, b) => b.score - a.score)
    .map(({ entry }) => entry);
}

/** Cut so that `issues` meets `issue`. Scripts with no spaces go by character. */
function wordsOf(text: string): Set<string> {
  const spaced = text
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu, " $& ");
  const words = spaced.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return new Set(words.map((word) => word.replace(/(?<=...)(ies|ing|ed|es|(?<!s)s|e|y)$/, "")));
}
