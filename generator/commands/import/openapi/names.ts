// Names that every host accepts.
import { contentHash } from "../../../shared/files.js";

const STOP_WORDS = new Set(["a", "an", "the", "for", "of", "in", "to", "by", "from", "on", "with", "using"]);
const SYMBOLS: Record<string, string> = { "<=": "lte", ">=": "gte", "!=": "ne", "<": "lt", ">": "gt", "!": "not" };
const LONGEST_ARGUMENT = 60;

export function wordsOf(text: string): string[] {
  const spaced = text
    .normalize("NFKD")
    .replace(/\p{M}|['’]/gu, "")
    .replace(/([a-z\d])([A-Z])|([A-Z])([A-Z][a-z]{2})/g, "$1$3 $2$4");
  return spaced.toLowerCase().match(/[a-z\d]+/g) ?? [];
}

/** A name that is too long ends in a hash of the whole, so that it does not depend on its neighbours. */
export function toolName(text: string, longest: number): string {
  const words = wordsOf(text);
  if (!/^[a-z]/.test(words[0] ?? "")) words.unshift("call");
  const whole = words.join("_");
  const brief = words.filter((word, index) => index === 0 || !STOP_WORDS.has(word)).join("_");
  const fitting = [whole, brief].find((name) => name.length <= longest);
  return fitting ?? `${brief.slice(0, longest - 5).replace(/_$/, "")}_${contentHash(whole).slice(0, 4)}`;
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
