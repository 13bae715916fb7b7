// A form in one line.
import type { Node } from "toolwright/parsers/lisp";
import { type Definition, featureText, fullName, layersOf } from "./definitions.js";
import { isDefiner } from "./names.js";
import { clip, oneLine } from "./text.js";

const LONGEST_VALUE = 80;
const HAS_PARAMETERS =
  /^(defun|defmacro|defgeneric|deftype|defclass|define-(condition|compiler-macro|modify-macro|setf-expander))$/;
const HAS_VALUE = /^(defvar|defparameter|defconstant|define-symbol-macro)$/;
const SHOWN_WHOLE = /^(in-package|in-readtable)$/;

/** The start of a form, where no line break matters. */
export function glimpse(node: Node): string {
  return clip(node.text.slice(0, 20 * LONGEST_VALUE).replace(/\s+/g, " "), LONGEST_VALUE);
}

/** The name, with the lambda list or superclasses if it has them. */
export function signatureOf(definition: Definition): string {
  const parameters = HAS_PARAMETERS.test(definition.type) ? definition.form.forms[2] : undefined;
  return parameters ? `${definition.name} ${oneLine(parameters)}` : fullName(definition);
}

/** Such as `#+sbcl (defun area (shape) ...) ; In square metres.` */
export function summarize(definition: Definition): string {
  const { type, form, whole, method } = definition;
  const prefixes = layersOf(whole)
    .slice(0, -1)
    .map((layer) => (layer.kind === "feature" ? `${featureText(layer)} ` : layer.token));
  if (SHOWN_WHOLE.test(type)) return prefixes.join("") + oneLine(form);

  const [head, name, third] = form.forms;
  const parts = [head!.token];
  let shown = 1;
  if (isDefiner(type) && name) {
    parts.push(name.kind === "string" ? oneLine(name) : signatureOf(definition));
    shown = method ? 3 + method.qualifiers.length : HAS_PARAMETERS.test(type) ? 3 : 2;
    if (HAS_VALUE.test(type) && third) shown = parts.push(glimpse(third));
  }
  const documentation = documentationOf(definition, form.forms.slice(shown));
  const line = `${prefixes.join("")}(${parts.join(" ")}${form.forms.length > shown ? " ..." : ""})`;
  return line.replace(/\r?\n/g, " ") + (documentation ? ` ; ${documentation}` : "");
}

function documentationOf({ type, method }: Definition, rest: readonly Node[]): string | undefined {
  if (!isDefiner(type)) return undefined;
  const option = rest.find((form) => form.firstForm?.token.toLowerCase() === ":documentation")?.forms[1];
  // A string that is a function's whole body is its value.
  const hasBody = (method !== undefined || HAS_PARAMETERS.test(type)) && rest.length > 1;
  const candidate = option ?? (hasBody || HAS_VALUE.test(type) || type === "defstruct" ? rest[0] : undefined);
  if (candidate?.kind !== "string") return undefined;
  return clip(candidate.token.slice(1, -1).trim().split(/\r?\n/, 1)[0]!, 120);
}
