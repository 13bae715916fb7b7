import { headOf } from "./symbols.js";
import type { Node } from "./tree.js";

const CHANGES_SYNTAX = /^(IN-READTABLE|SET-(DISPATCH-)?MACRO-CHARACTER|(FILE-)?ENABLE-.*-(SYNTAX|READER)|USE-SYNTAX)$/;
/** Most forms are definitions, and this spares looking inside them. */
const DEFINITION = /\(def/iy;

/** The first of the top-level forms after which the text may not be in standard syntax. */
export function findSyntaxChange(text: string, forms: readonly Node[]): Node | undefined {
  return forms.find((form) => {
    DEFINITION.lastIndex = form.start;
    return !DEFINITION.test(text) && changesSyntax(form);
  });
}

function changesSyntax(form: Node): boolean {
  const head = headOf(form);
  if (form.kind === "feature" || head === "EVAL-WHEN") return form.forms.slice(1).some(changesSyntax);
  if (head === "SETF" || head === "SETQ") return form.forms[1]?.token.toUpperCase() === "*READTABLE*";
  return head !== undefined && CHANGES_SYNTAX.test(head);
}
