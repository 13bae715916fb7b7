import { type Node, parse, type Tree } from "toolwright/parsers/lisp";
import { ToolError } from "toolwright/runtime";
import { bracketWarning } from "./brackets.js";
import { describeRepair, doubtAbout, repair } from "./repair.js";
import { describeProblem } from "./trouble.js";

/** The text that an edit brings, known to parse. */
export interface Content {
  /** Without the spaces around it. */
  text: string;
  forms: readonly Node[];
  endsInComment: boolean;
  /** What was changed to make it parse. */
  repairs: string | undefined;
  bracketWarning: string | undefined;
}

export function prepareContent(given: string, customSyntax: boolean): Content {
  const asGiven = parse(given, { customSyntax });
  const { tree, repairs } = asGiven.problems.length > 0 ? mend(asGiven, customSyntax) : { tree: asGiven };
  // Trimming by tokens keeps the space of a final "#\ ".
  const solid = tree.children.filter((node) => node.kind !== "space");
  return {
    text: tree.text.slice(solid[0]?.start ?? 0, solid.at(-1)?.end ?? 0),
    forms: tree.forms,
    endsInComment: solid.at(-1)?.kind === "comment",
    repairs,
    bracketWarning: bracketWarning(tree.text, tree.forms),
  };
}

function mend(broken: Tree, customSyntax: boolean): { tree: Tree; repairs?: string } {
  const refuse = (more: string): ToolError =>
    new ToolError(`The content does not parse: ${describeProblem(broken)}. Nothing was written. ${more}`, {
      code: "unparseable-content",
    });
  const repaired = repair(broken, customSyntax);
  if (!repaired) throw refuse("Correct it and send it again.");
  const doubt = doubtAbout(repaired);
  if (doubt)
    throw refuse(
      `It was not repaired, because ${doubt}. Balance it and send it again. Its indentation suggests:\n${describeRepair(repaired)}`,
    );
  return {
    tree: repaired.tree,
    repairs: `The content's parentheses were repaired from its indentation. Check that none belongs in the middle of a line instead:\n${describeRepair(repaired)}`,
  };
}
