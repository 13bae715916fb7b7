// The findings of lisp-check-parens.
import { type Lines, parse, type Problem, type Tree } from "toolwright/parsers/lisp";
import type { LispCheckParensOutput } from "../../../generated/types.js";
import { joinLines } from "../wording.js";
import { describeBracket, findStrayBracket } from "./brackets.js";
import { troubledRegions } from "./regions.js";
import { describeRepair, repair } from "./repair.js";
import { describeProblem } from "./trouble.js";

const DELIMITERS: Partial<Record<Problem["kind"], { expected: string | null; found: string | null }>> = {
  unclosed: { expected: ")", found: null },
  "extra-close": { expected: null, found: ")" },
  "unclosed-string": { expected: '"', found: null },
  "unclosed-block-comment": { expected: "|#", found: null },
};

/** A text, or a window of it that starts at the index `base`. Positions are those of the whole. */
export interface Subject {
  text: string;
  lines: Lines;
  base: number;
  isWindow: boolean;
}

export function diagnose({ text, lines, base, isWindow }: Subject): LispCheckParensOutput {
  const tree = parse(text);
  const [problem] = tree.problems;
  const region = problem && troubledRegions(tree).find(({ end }) => end > problem.offset)!;
  const blamesBrackets = !problem || problem.kind === "unclosed" || problem.kind === "extra-close";
  const stray = blamesBrackets ? findStrayBracket(region?.nodes ?? tree.children) : undefined;
  if (stray) {
    const { offset, ...finding } = stray;
    const position = lines.positionAt(base + offset);
    const verdict = problem
      ? "It may be meant as a parenthesis."
      : "Lisp reads the text all the same, taking the bracket as part of a symbol.";
    const message = `At line ${position.line}, column ${position.column}, ${describeBracket(stray)}. ${verdict}`;
    return { ok: false, ...finding, position, message, likely_fixes: [], false_positive: problem ? undefined : true };
  }
  if (!problem || !region) return { ok: true };

  const position = lines.positionAt(base + problem.offset);
  const finding = {
    ok: false,
    kind: problem.kind === "too-deep" ? ("reader-error" as const) : problem.kind,
    ...(DELIMITERS[problem.kind] ?? { expected: null, found: null }),
    position,
    next_top_level_line:
      problem.kind === "unclosed" && region.end < text.length ? lines.lineAt(base + region.end) : undefined,
  };
  if (!isWindow) return { ...finding, ...suggest(tree, lines) };
  const where = `at line ${position.line}, column ${position.column}`;
  return {
    ...finding,
    likely_fixes: [],
    message: `In this window, ${problem.message} ${where}. The window may cut a form, so no fixes are offered.`,
  };
}

function suggest(tree: Tree, lines: Lines): Partial<LispCheckParensOutput> {
  const repaired = repair(tree);
  const message = joinLines(
    `The text does not parse: ${describeProblem(tree, undefined, lines)}.`,
    tree.syntaxChange &&
      `Line ${lines.lineAt(tree.syntaxChange.start)} changes the readtable, under which it may be right.`,
    repaired && `Likely fixes, from the indentation:\n${describeRepair(repaired)}`,
    repaired?.doubt && `NOTE: Check them, since ${repaired.doubt}.`,
  );
  return { message, likely_fixes: repaired?.fixes ?? [], likely_fixes_omitted: repaired?.omitted ?? 0 };
}
