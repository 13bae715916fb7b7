// What a form defines, spelled so that it can be compared with the keys that the image gives a definition.
import { headOf, type Node, symbolName } from "toolwright/parsers/lisp";
import type { Definition } from "../source/definitions.js";
import { methodParts, requiredParameters } from "../source/names.js";

export type Definer = "class" | "generic-function" | "method";

/** An atom for the image to resolve, a key that is known already, or null for what only evaluation could tell. */
export type Part = Node | string | null;

/** One signature for each thing of this kind that the form defines. */
export function signaturesOf({ type, form }: Definition, definer: Definer): Part[][] {
  const [, name, ...rest] = form.forms;
  if (!name) return [];
  if (definer === "class")
    return /^(defclass|define-condition|defstruct)$/.test(type) ? [[atom(name.firstForm ?? name)]] : [];
  const nameParts = name.kind === "list" ? name.forms.map(atom) : [atom(name)];
  if (definer === "generic-function") return type === "defgeneric" ? [nameParts] : [];
  if (type === "defmethod") return [[...nameParts, ...methodSignature(rest)]];
  const inline = type === "defgeneric" ? rest.slice(1).filter((option) => headOf(option) === "METHOD") : [];
  return inline.map(({ forms }) => [...nameParts, ...methodSignature(forms.slice(1))]);
}

function methodSignature(forms: readonly Node[]): Part[] {
  const { qualifiers, lambdaList } = methodParts(forms);
  return [...qualifiers.map(atom), ...requiredParameters(lambdaList).flatMap((each) => specializer(each.forms[1]))];
}

function specializer(node: Node | undefined): Part[] {
  if (!node) return ["COMMON-LISP::T"];
  if (headOf(node) !== "EQL") return [atom(node)];
  const value = node.forms[1];
  if (value?.token === "'") return ["eql", atom(value.forms[0])];
  if (headOf(value) === "QUOTE") return ["eql", atom(value!.forms[1])];
  const isConstant =
    value && (/^(:|#\\|[+-]?\d+(\/\d+)?$)/.test(value.token) || /^(T|NIL)$/.test(symbolName(value) ?? ""));
  return ["eql", isConstant ? value : null];
}

function atom(node: Node | undefined): Part {
  return node?.kind === "atom" || node?.token.startsWith("#\\") ? node : null;
}
