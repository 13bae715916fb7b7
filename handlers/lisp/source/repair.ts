// Turns what indentation suggests into a repair that can be shown, and judges whether it can be trusted.
import { headOf, Lines, type Node, parse, type Tree } from "toolwright/parsers/lisp";
import type { LispParenFix } from "../../../generated/types.js";
import { joinLines } from "../wording.js";
import { findStrayBracket } from "./brackets.js";
import { layersOf } from "./definitions.js";
import { applyChanges, type Change, inferParentheses, type Move } from "./indentation.js";
import { isDefiner, requiredParameters } from "./names.js";
import { descendants, isCutShort } from "./regions.js";
import { clip } from "./text.js";

const LONGEST_LINE = 120;
const NEEDS_BODY = /^(WHEN|UNLESS|FLET|LABELS|(SYMBOL-)?MACROLET)$/;
const MOST_MOVES = 3;
const MOST_FIXES = 10;

export interface Repair {
  tree: Tree;
  /** The first few changed lines, and the number of others. */
  fixes: LispParenFix[];
  omitted: number;
  /** Sentences on forms that end up in another list. */
  moves: string[];
  /** A clause on why the repair may not be what was meant. */
  doubt: string | undefined;
}

/** Undefined if no change of closing parentheses at the ends of lines makes the text parse. */
export function repair(broken: Tree, customSyntax = false): Repair | undefined {
  if (isCutShort(broken)) return undefined;
  const { changes, moves, isDoubtful } = inferParentheses(broken);
  if (changes.length === 0) return undefined;
  const tree = parse(applyChanges(broken.text, changes), { customSyntax });
  if (tree.problems.length > 0) return undefined;
  const lines = new Lines(broken.text);
  const byLine = [...groupByLine(changes, lines)];
  return {
    tree,
    fixes: byLine.slice(0, MOST_FIXES).map(([line, change]) => fixOf(broken.text, lines, line, change)),
    omitted: Math.max(0, byLine.length - MOST_FIXES),
    moves: moves.slice(0, MOST_MOVES).map((move) => describeMove(move, lines)),
    doubt: isDoubtful ? "the indentation contradicts parentheses that are there" : undefined,
  };
}

export function describeRepair({ fixes, omitted, moves }: Repair): string {
  const rows = fixes.map(({ line, added, removed, original, repaired }) => {
    const action = added > 0 ? `add ${added}` : `remove ${removed}`;
    return `line ${line}: ${action} ")"\n  - ${original}\n  + ${repaired}`;
  });
  return joinLines(...rows, omitted > 0 && `and ${omitted} more lines`, ...moves.map((move) => `NOTE: ${move}`));
}

/** A clause on why repaired content should not be written unseen. */
export function doubtAbout({ tree, doubt }: Repair): string | undefined {
  if (doubt) return doubt;
  if (findStrayBracket(tree.children))
    return "a square or curly bracket has no partner, and may be meant as a parenthesis";
  if (!standApart(tree)) return "part of a form would end up at top level";
  for (const node of descendants(tree.forms)) {
    if (node.kind === "dispatch") return `the reader macro ${node.token} may use parentheses in its own way`;
    if (isMalformed(node)) return `it would leave a malformed ${headOf(node)!.toLowerCase()}`;
  }
  return undefined;
}

function standApart({ text, forms: [first, ...others] }: Tree): boolean {
  const indentation = (node: Node): string => text.slice(text.lastIndexOf("\n", node.start) + 1, node.start);
  const margin = first && indentation(first);
  return others.every((form) => {
    const type = headOf(layersOf(form).at(-1))?.toLowerCase() ?? "";
    const followsBlankLine = /\n[ \t\r]*\n[ \t]*$/.test(text.slice(Math.max(0, form.start - 200), form.start));
    return indentation(form) === margin && (isDefiner(type) || followsBlankLine);
  });
}

/** Indentation cannot place a parenthesis that is missing inside a line. These are the usual marks that one leaves. */
function isMalformed(node: Node): boolean {
  const head = headOf(node);
  if (!head || node.forms.some((form) => form.kind === "feature" || form.token.startsWith(","))) return false;
  const [, first, second] = node.forms;
  const isOverfull = (list: Node): boolean =>
    list.kind === "list" && list.forms.filter((form) => form.kind !== "feature").length > 2;
  const hasList = (lambdaList: Node | undefined): boolean =>
    requiredParameters(lambdaList).some((parameter) => parameter.kind === "list");
  if (head === "IF") return node.forms.length < 3 || node.forms.length > 4;
  if (head === "LET" || head === "LET*") return !second || first!.forms.some(isOverfull);
  if (NEEDS_BODY.test(head)) return !second;
  if (head === "DEFUN") return !second || hasList(second);
  return head === "LAMBDA" && hasList(first);
}

/** Closing parentheses on lines of their own may be removed from several lines at once. */
function groupByLine(changes: readonly Change[], lines: Lines): Map<number, Change> {
  const byLine = new Map<number, Change>();
  for (const change of changes) {
    if (change.added > 0) byLine.set(lines.lineAt(change.at), change);
    for (const at of change.removed) {
      const line = lines.lineAt(at);
      if (!byLine.get(line)?.removed.push(at)) byLine.set(line, { at, added: 0, removed: [at] });
    }
  }
  return byLine;
}

function fixOf(text: string, lines: Lines, line: number, change: Change): LispParenFix {
  const [start, original] = [lines.startOf(line), lines.textOf(line)];
  const repaired = applyChanges(original, [change], start);
  const shown = { original: clip(original, LONGEST_LINE), repaired: clip(repaired, LONGEST_LINE) };
  const columnOf = (index: number): number => lines.positionAt(index).column;
  return {
    line,
    ...shown,
    delta: change.added - change.removed.length,
    added: change.added,
    removed: change.removed.length,
    column: columnOf(change.at),
    removed_columns: change.removed.map(columnOf),
    before_comment: /;|#\|/.test(original.slice(change.at - start)),
    truncated: shown.original !== original || shown.repaired !== repaired,
    crlf: text[start + original.length] === "\r",
  };
}

function describeMove({ form, from, to }: Move, lines: Lines): string {
  const place = (list: number | undefined): string => {
    if (list === undefined) return "at top level";
    const { line, column } = lines.positionAt(list);
    return `in the list from line ${line}, column ${column}`;
  };
  return `The parentheses as written put line ${lines.lineAt(form)} ${place(from)}. Its indentation, which the repair follows, puts it ${place(to)}.`;
}
