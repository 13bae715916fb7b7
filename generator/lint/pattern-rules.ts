// Patterns with which one argument can hold up every caller.
import { createRequire } from "node:module";
import { compilePattern, type SchemaObject } from "toolwright/internal/compiler";
import { eachTool, quoted, type Rule } from "./rule.js";
import { labelOf, partsIn, placeOfPart } from "./schema-parts.js";

/** Steps and not seconds, so that every machine finds the same. */
const EFFORT = { maxScore: 100, maxSteps: 3000 };

const verdicts = new Map<string, boolean>();

function mayBacktrack(source: string): boolean {
  if (!verdicts.has(source)) {
    const { isSafe } = createRequire(import.meta.url)("redos-detector") as typeof import("redos-detector");
    try {
      verdicts.set(source, !isSafe(compilePattern(source), EFFORT).safe);
    } catch {
      // It does not know all syntax.
      verdicts.set(source, false);
    }
  }
  return verdicts.get(source)!;
}

function patternsOf({ pattern, patternProperties }: SchemaObject): string[] {
  return [...(typeof pattern === "string" ? [pattern] : []), ...Object.keys(patternProperties ?? {})];
}

export const PATTERN_RULES = {
  "pattern-backtracking": ({ tools }) =>
    eachTool(tools, (tool) => {
      const parts = partsIn(tool.input.resolved, "input").filter(({ schema }) => patternsOf(schema).some(mayBacktrack));
      const message = `At ${quoted(parts.map(labelOf))}: this pattern may backtrack without bound, and a long argument would then stop the server for all callers. Start it with ^, and let no two repeated parts match the same text.`;
      return parts[0] && { at: placeOfPart(tool, parts[0]), message };
    }),
} satisfies Record<string, Rule>;
