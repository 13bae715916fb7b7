// Tools' names, within the length that hosts take.
import { wordsOf } from "./names.js";
import type { Operation } from "./operations.js";

const STOP_WORDS = new Set(["a", "an", "the", "for", "of", "in", "to", "by", "from", "on", "with", "using"]);
const SHORT_FORMS = new Map(
  Object.entries({
    application: "app",
    applications: "apps",
    configuration: "config",
    configurations: "configs",
    environment: "env",
    information: "info",
    organization: "org",
    organizations: "orgs",
    repositories: "repos",
    repository: "repo",
  }),
);
/** Verbs, versions, and words without which a tool would seem to do less. */
const ESSENTIAL =
  /^(v\d\w*|all|collection|get|list|read|watch|create|add|post|set|put|update|replace|patch|delete|remove|or|not)$/;
/** A word that is cut keeps this much. */
const SHORTEST_CUT = 4;

/** A name for each operation. Two may be the same. */
export function toolNames(operations: readonly Operation[], longest: number): string[] {
  const all = operations.map((operation) => wordsFor(operation, longest));
  // Two names that differ in one word have the same text without it, or one is that text.
  const counts = new Map<string, number>();
  const variantsOf = (words: readonly string[]): string[] =>
    words.map((_, index) => words.toSpliced(index, 1).join("_"));
  for (const words of all)
    for (const text of new Set([words.join("_"), ...variantsOf(words)])) counts.set(text, (counts.get(text) ?? 0) + 1);
  return all.map((words) => {
    if (words.join("_").length <= longest) return words.join("_");
    const variants = variantsOf(words);
    return shorten(words, new Set(words.filter((_, index) => counts.get(variants[index]!)! > 1)), longest);
  });
}

function wordsFor({ id = "", method, path }: Operation, longest: number): string[] {
  const byRoute = `${method} ${path.replace(/\{([^}]*)\}\/?$/, "by $1")}`;
  // FastAPI puts the path and the method after a function's name.
  const route = `${path.replace(/\W/g, "_")}_${method.toLowerCase()}`;
  const isTooLong = wordsOf(id).join("_").length > longest;
  const own = wordsOf(isTooLong && id.endsWith(route) ? id.slice(0, -route.length) : id);
  const words = (own.length > 0 ? own : wordsOf(byRoute)).slice(0, longest);
  return /^[a-z]/.test(words[0] ?? "") ? words : ["call", ...words];
}

/** Each step is taken only while the name is too long. `telling` words are all that sets it apart from another. */
function shorten(given: readonly string[], telling: ReadonlySet<string>, longest: number): string {
  let words = [...given];
  const isTooLong = (): boolean => words.join("_").length > longest;
  const drop = (isSpare: (word: string, index: number) => boolean): void => {
    for (let index = 1; index < words.length && isTooLong(); index++)
      if (isSpare(words[index]!, index)) words.splice(index--, 1);
  };
  words = words.filter((word, index) => index === 0 || !STOP_WORDS.has(word) || telling.has(word));
  if (isTooLong()) words = words.map((word) => (telling.has(word) ? word : (SHORT_FORMS.get(word) ?? word)));
  // As in `customers_customer`, from a path.
  drop((word, index) => !telling.has(word) && [word, word.replace(/s$/, "")].includes(words[index + 1] ?? ""));
  // The end says what it is done to.
  drop((word, index) => !telling.has(word) && !ESSENTIAL.test(word) && index < words.length - 2);
  const lengthOf = (word: string): number => (/\d/.test(word) ? 0 : word.length);
  while (isTooLong()) {
    const most = Math.max(...words.map(lengthOf));
    if (most <= SHORTEST_CUT) break;
    const index = words.findIndex((word) => lengthOf(word) === most);
    words[index] = words[index]!.slice(0, Math.max(SHORTEST_CUT, most - (words.join("_").length - longest)));
  }
  return words.join("_").slice(0, longest).replace(/_$/, "");
}
