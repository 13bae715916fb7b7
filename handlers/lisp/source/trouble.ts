// What the tools say about text that does not parse, and where they still edit it.
import { Lines, type Problem, type Tree } from "toolwright/parsers/lisp";
import { ToolError } from "toolwright/runtime";
import { type Address, Addresses } from "./addresses.js";
import type { Definition } from "./definitions.js";
import { descendants, isCutShort, troubledRegions } from "./regions.js";
import type { Source } from "./source-file.js";
import { clip, isGiven, oneLine } from "./text.js";

export const HOW_TO_MEND =
  "To mend it, write the whole file with fs-write-file and allow_unparseable_overwrite: true. lisp-check-parens suggests fixes.";

/** A clause such as "a string is never closed at line 3, column 7". */
export function describeProblem(
  tree: Tree,
  problem: Problem = tree.problems[0]!,
  lines = new Lines(tree.text),
): string {
  const { line, column } = lines.positionAt(problem.offset);
  const suspect = problem.kind === "unclosed-string" ? runawayString(tree) : undefined;
  const hint =
    suspect === undefined ? "" : ` (the string from line ${lines.lineAt(suspect)} may be the one that lacks its quote)`;
  return `${problem.message} at line ${line}, column ${column}${hint}`;
}

/** After one lost quote, code is read as strings and strings as code, so the last quote is seldom the culprit. */
function runawayString(tree: Tree): number | undefined {
  for (const node of descendants(troubledRegions(tree)[0]!.nodes)) {
    if (node.kind === "string" && node.end < tree.text.length && node.token.includes("\n(")) return node.start;
  }
  return undefined;
}

/** Sentences on where a file stops parsing, and why. */
export function describeTrouble(source: Source, problem?: Problem): string {
  const { tree, lines, origin } = source;
  const what = `"${origin.path}" does not parse: ${describeProblem(tree, problem, lines)}.`;
  if (!source.hasCustomSyntax) return what;
  const cause = isGiven(origin.readtable)
    ? `It is written for the readtable ${origin.readtable}`
    : `Line ${lines.lineAt(tree.syntaxChange!.start)} changes the readtable with ${clip(oneLine(tree.syntaxChange!), 80)}`;
  return `${what} ${cause}, whose reader macros are not run here and may give delimiters another meaning. Forms with ordinary delimiters can still be edited.`;
}

/** The form at an address, if its extent is beyond doubt. */
export function findEditable(source: Source, address: Address): Definition {
  const { problems } = source.tree;
  const refuse = (problem?: Problem): ToolError =>
    new ToolError(`${describeTrouble(source, problem)} Nothing was written. ${HOW_TO_MEND}`, {
      code: "unparseable-file",
    });
  if (problems.length > 0 && (!source.hasCustomSyntax || isCutShort(source.tree))) throw refuse();

  let definition: Definition;
  try {
    definition = new Addresses(source).find(address);
  } catch (error) {
    if (problems.length === 0) throw error;
    // The form may lie in text that was misread.
    const { message, code } = error as ToolError;
    throw new ToolError(`${message}\n${describeTrouble(source)} ${HOW_TO_MEND}`, { code });
  }
  const { start, end } = definition.whole;
  const region = troubledRegions(source.tree).find((each) => each.start < end && start < each.end);
  if (region) throw refuse(problems.find(({ offset }) => offset >= region.start && offset < region.end));
  return definition;
}

/** A problem that an edit of the range from `start` brought into a file. */
export function newProblem(before: Source, after: Source, start: number): Problem | undefined {
  const shift = after.text.length - before.text.length;
  const known = new Set(before.tree.problems.map(({ offset }) => (offset < start ? offset : offset + shift)));
  return after.tree.problems.find(({ offset }) => !known.has(offset));
}
