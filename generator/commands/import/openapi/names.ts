// Names that every host accepts.
const SYMBOLS: Record<string, string> = { "<=": "lte", ">=": "gte", "!=": "ne", "<": "lt", ">": "gt", "!": "not" };
const LONGEST_ARGUMENT = 60;

export function wordsOf(text: string): string[] {
  const spaced = text
    .normalize("NFKD")
    .replace(/\p{M}|['’]/gu, "")
    .replace(/([a-z\d])([A-Z])|([A-Z])([A-Z][a-z]{2})/g, "$1$3 $2$4");
  return spaced.toLowerCase().match(/[a-z\d]+/g) ?? [];
}

export function argumentName(original: string): string {
  if (/^[A-Za-z][\w-]*$/.test(original) && original.length <= LONGEST_ARGUMENT) return original;
  const spelled = original
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/[<>!]=?/g, (symbol) => `_${SYMBOLS[symbol]}_`);
  const name = spelled.replace(/[^A-Za-z\d]+/g, "_").replace(/^_|_$/g, "");
  return (/^[A-Za-z]/.test(name) ? name : `value_${name}`.replace(/_$/, "")).slice(0, LONGEST_ARGUMENT);
}

/** `GitHub v3 REST API` gives `github`. */
export function apiName(title: string): string {
  const words = wordsOf(title.toLowerCase().replace(/['’]s\b/g, "")).filter(
    (word) => !/^(api|rest|http|swagger|openapi|mcp|official|spec|the|v?\d+)$/.test(word),
  );
  const fitting = words.filter((_, index) => words.slice(0, index + 1).join("-").length <= 16);
  return fitting.join("-").replace(/^[^a-z]+/, "") || "api";
}

/** For each path, the first segment that tells it from others. `/api/v1/bins/{code}` gives `bins`, and `/` nothing. */
export function groupsByPath(paths: readonly string[]): (string | undefined)[] {
  const isMeaningful = (segment: string): boolean => !/^(|apis?|rest|v?\d[\w.]*)$/i.test(segment);
  let all = paths.map((path) =>
    path
      .replace(/[?#].*/s, "")
      .split("/")
      .map((segment) => segment.replace(/\.(json|xml)$|:.*/g, ""))
      .filter(isMeaningful),
  );
  const isPrefix = ([first, next]: string[]): boolean =>
    first === all[0]![0] && next !== undefined && !next.includes("{");
  while (all.length > 1 && all.every(isPrefix)) all = all.map((segments) => segments.slice(1));
  return all.map((segments) => segments.find((segment) => !segment.includes("{") && wordsOf(segment).length > 0));
}
