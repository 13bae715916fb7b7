// What a form is called, and which spellings of a name count as the same.
import { headOf, type Node, symbolName } from "toolwright/parsers/lisp";
import { oneLine } from "./text.js";

const FOREIGN_DEFINER = /^(defcfun|defcvar|define-alien-(routine|variable))$/;
const FUNCTION_DEFINER = /^(defun|defgeneric|defmethod|define-compiler-macro)$/;
const PLAIN_STRING = /^"[\w*]([^"\\\r\n]*[^"\\\s])?"$/;

export function isDefiner(type: string): boolean {
  return /^def(?!ault)/.test(type) || type === "test";
}

/** Equal for spellings that differ only in case, packages, quotes around a name, spaces and comments. */
export function keyOf(node: Node): string {
  if (node.kind === "atom") return symbolName(node)!.toUpperCase();
  if (node.kind === "string") return node.token.slice(1, -1).toUpperCase();
  if (node.kind === "list") return node.forms.length === 0 ? "NIL" : `(${node.forms.map(keyOf).join(" ")})`;
  return node.token + node.forms.map(keyOf).join(" ");
}

/** The name of a form with this second element, and the key of every spelling that it answers to. */
export function nameOf(type: string, second: Node | undefined): { name: string; keys: string[] } {
  const node = second && namingNode(type, second);
  if (!node) return { name: type, keys: [type.toUpperCase()] };
  const isPlainString = node.kind === "string" && PLAIN_STRING.test(node.token);
  const name = isPlainString ? node.token.slice(1, -1) : oneLine(node);
  const keys = [name.toUpperCase(), keyOf(node)];
  if (node !== second && second.end - second.start < 500) keys.push(keyOf(second));
  if (FOREIGN_DEFINER.test(type)) {
    const foreign = [second, ...second.forms].find((each) => each.kind === "string");
    const lispName = foreign && keyOf(foreign).replaceAll("_", "-");
    if (foreign) keys.push(keyOf(foreign), type === "defcvar" ? `*${lispName}*` : lispName!);
  }
  return { name, keys: [...new Set(keys)] };
}

function namingNode(type: string, node: Node): Node | undefined {
  if (node.kind === "feature") return node.forms[1] && namingNode(type, node.forms[1]);
  if (node.kind !== "list") return node.end - node.start < 200 ? node : undefined;
  if (FUNCTION_DEFINER.test(type) || headOf(node) === "SETF") return node;
  if (FOREIGN_DEFINER.test(type)) return node.forms.find((each) => each.kind === "atom");
  // A name with options, or the first argument of a call, as in (declaim (inline ...)).
  return node.firstForm && namingNode(type, node.firstForm);
}

export interface MethodParts {
  qualifiers: Node[];
  lambdaList: Node | undefined;
}

/** `forms` are those after a method's name. */
export function methodParts(forms: readonly Node[]): MethodParts {
  const at = forms.findIndex((form) => form.kind === "list" || symbolName(form) === "NIL");
  return { qualifiers: forms.slice(0, at < 0 ? undefined : at), lambdaList: forms[at] };
}

export function requiredParameters(lambdaList: Node | undefined): readonly Node[] {
  const parameters = lambdaList?.forms ?? [];
  const end = parameters.findIndex((parameter) => parameter.token.startsWith("&"));
  return end < 0 ? parameters : parameters.slice(0, end);
}
