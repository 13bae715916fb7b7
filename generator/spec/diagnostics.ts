import type { Located } from "./located.js";
import type { Place } from "./source-file.js";

export type { Place };

/** The codes that a spec may switch off. docs/checking.md explains each. */
export const LINT_RULES = [
  "argument-name",
  "array-items",
  "boolean-schema",
  "const-value",
  "description-length",
  "instructions-length",
  "instructions-summary",
  "long-timeout",
  "missing-description",
  "missing-hint",
  "missing-properties",
  "name-characters",
  "name-collision",
  "name-length",
  "null-default",
  "number-enum",
  "pattern-backtracking",
  "pattern-lookaround",
  "pattern-unicode",
  "reserved-argument",
  "root-combinator",
  "root-condition",
  "schema-dialect",
  "schema-ref",
  "schema-size",
  "string-format",
  "tool-count",
  "tuple",
  "type-array",
  "union-argument",
  "unlisted-required",
] as const;
export type LintRule = (typeof LINT_RULES)[number];

/** Codes are stable: programs may match on them. docs/compiler.md explains each. */
export const CODES = [
  ...LINT_RULES,
  "bad-app",
  "bad-default",
  "bad-example",
  "bad-file",
  "bad-handler",
  "bad-header",
  "bad-include",
  "bad-name",
  "bad-path",
  "bad-pattern",
  "bad-placeholder",
  "bad-ref",
  "bad-route",
  "bad-setting",
  "bad-sql",
  "bad-target",
  "bad-template",
  "bad-type",
  "bad-uri",
  "bad-value",
  "clashing-hints",
  "clashing-keys",
  "clashing-routes",
  "duplicate",
  "empty-value",
  "foreign-file",
  "handler-type",
  "missing-driver",
  "missing-export",
  "missing-file",
  "missing-handler",
  "missing-key",
  "not-stateful",
  "not-packable",
  "over-budget",
  "reserved-name",
  "similar-name",
  "stale",
  "too-large",
  "unknown-format",
  "unknown-credential",
  "unknown-database",
  "unknown-group",
  "unknown-hint",
  "unknown-key",
  "unknown-keyword",
  "unknown-rule",
  "unknown-setting",
  "unknown-type",
  "unknown-upstream",
  "unknown-worker",
  "yaml-syntax",
] as const;
export type Code = (typeof CODES)[number];

export interface Diagnostic extends Place {
  severity: "error" | "warning";
  code: Code;
  message: string;
  related?: Place & { message: string };
}

type Where = Place | Located;

export function startOf(file: string): Place {
  return { file, line: 1, column: 1, length: 1 };
}

/** Collects every problem of one run. */
export class Diagnostics {
  readonly #found = new Map<string, Diagnostic>();
  hasErrors = false;
  /** Repeats count too. */
  reports = 0;

  /** In the order of their places. */
  get all(): Diagnostic[] {
    const byFile = (a: Place, b: Place): number => Number(a.file > b.file) - Number(a.file < b.file);
    return [...this.#found.values()].toSorted((a, b) => byFile(a, b) || a.line - b.line || a.column - b.column);
  }

  error(where: Where, code: Code, message: string, related?: { at: Where; message: string }): void {
    this.hasErrors = true;
    if ("place" in where) where.markBroken();
    const note = related && { related: { ...placeOf(related.at), message: related.message } };
    this.#add({ ...placeOf(where), severity: "error", code, message, ...note });
  }

  warn(where: Where, code: Code, message: string): void {
    this.#add({ ...placeOf(where), severity: "warning", code, message });
  }

  duplicate(second: Where, first: Where, what: string): void {
    this.error(second, "duplicate", `${what} is defined twice.`, { at: first, message: "It is first defined here." });
  }

  /** A fault in an anchor is met once for each alias. */
  #add(diagnostic: Diagnostic): void {
    const { file, line, column, message } = diagnostic;
    this.reports++;
    this.#found.set(`${file}:${line}:${column}:${message}`, diagnostic);
  }
}

function placeOf(where: Where): Place {
  return "place" in where ? where.place : where;
}
