// The forms of a file that have an address: each list at top level, and each definition in a wrapper.
import { headOf, type Node, type Tree } from "toolwright/parsers/lisp";
import { ToolError } from "toolwright/runtime";
import { isSkipped } from "./features.js";
import { isDefiner, keyOf, type MethodParts, methodParts, nameOf } from "./names.js";
import { oneLine } from "./text.js";

const MOST_DEFINITIONS = 100_000;
const WRAPS_ALL = /^(progn|locally)$/;
const WRAPS_AFTER_FIRST = /^(eval-when|let\*?|flet|labels|(symbol-)?macrolet|when|unless|with-.*)$/;

export interface Definition {
  /** Its first symbol, in lower case and without a package. */
  type: string;
  /** Without a method's qualifiers and lambda list. */
  name: string;
  keys: string[];
  method: MethodParts | undefined;
  /** The list itself. */
  form: Node;
  /** The list with the feature expressions and the package prefix that belong to it. */
  whole: Node;
  /** The `feature` nodes that it stands under, those of its wrappers first. */
  features: Node[];
  /** SBCL is sure to skip it. */
  isInactive: boolean;
  wrapper: Definition | undefined;
  /** The definitions inside it, if it is a wrapper. */
  wrapped: Definition[];
}

/** In the order of the text. */
export function definitionsOf(tree: Tree): Definition[] {
  const definitions: Definition[] = [];
  for (const whole of tree.forms) {
    const definition = definitionAt(whole);
    if (!definition) continue;
    definitions.push(definition);
    for (const inner of definition.wrapped) definitions.push(inner);
    if (definitions.length > MOST_DEFINITIONS) throw tooMany();
  }
  return definitions;
}

export function mayHaveTooManyForms(text: string): boolean {
  return text.length > MOST_DEFINITIONS * "(a)".length;
}

function tooMany(): ToolError {
  const advice = "Read it with lisp-read-file and collapsed: false, or with fs-read-file.";
  return new ToolError(`The file has more than ${MOST_DEFINITIONS} forms. ${advice}`, { code: "too-large" });
}

/** The definition that a top-level form is, if it is a list that starts with a symbol. */
export function definitionAt(whole: Node): Definition | undefined {
  const definition = describe(whole, undefined, undefined);
  if (definition) collectWrapped(definition, definition);
  return definition;
}

/** The prefixes that belong to a form, outermost first, and then the form. */
export function layersOf(whole: Node): Node[] {
  const layers: Node[] = [];
  for (let layer: Node | undefined = whole; layer; ) {
    layers.push(layer);
    const isPackagePrefix: boolean = layer.kind === "prefix" && layer.token.endsWith("::");
    layer = layer.kind === "feature" ? layer.forms[1] : isPackagePrefix ? layer.forms[0] : undefined;
  }
  return layers;
}

/** Such as `#+(or ecl ccl)`. */
export function featureText(feature: Node): string {
  return feature.token + oneLine(feature.forms[0]!);
}

/** The name, and for a method its qualifiers and lambda list. */
export function fullName({ name, method }: Definition): string {
  const parts = method ? [...method.qualifiers, ...(method.lambdaList ? [method.lambdaList] : [])] : [];
  return [name, ...parts.map(oneLine)].join(" ");
}

/** The package that the last `in-package` before an index names. */
export function packageAt(definitions: readonly Definition[], index: number): string | undefined {
  const isInForce = (each: Definition): boolean =>
    each.type === "in-package" && each.whole.start <= index && !each.isInactive;
  const designator = definitions.findLast(isInForce)?.form.forms[1];
  if (designator?.kind === "string") return designator.token.slice(1, -1);
  return designator?.kind === "atom" ? keyOf(designator) : undefined;
}

function describe(whole: Node, outer: Definition | undefined, wrapper: Definition | undefined): Definition | undefined {
  const layers = layersOf(whole);
  const form = layers.at(-1)!;
  const type = headOf(form)?.toLowerCase();
  if (!type) return undefined;
  const own = layers.slice(0, -1).filter((layer) => layer.kind === "feature");
  const features = outer && own.length === 0 ? outer.features : [...(outer?.features ?? []), ...own];
  const method = type === "defmethod" ? methodParts(form.forms.slice(2)) : undefined;
  const { name, keys } = nameOf(type, WRAPS_ALL.test(type) ? undefined : form.forms[1]);
  return {
    type,
    name,
    keys,
    method,
    form,
    whole,
    features,
    isInactive: outer?.isInactive === true || own.some(isSkipped),
    wrapper,
    wrapped: [],
  };
}

function collectWrapped(outer: Definition, top: Definition): void {
  const { type, form } = outer;
  const bodyStart = WRAPS_ALL.test(type) ? 1 : WRAPS_AFTER_FIRST.test(type) ? 2 : undefined;
  if (bodyStart === undefined) return;
  for (const whole of form.forms.slice(bodyStart)) {
    const inner = describe(whole, outer, top);
    if (!inner) continue;
    if (isDefiner(inner.type) || inner.type === "in-package") top.wrapped.push(inner);
    else collectWrapped(inner, top);
    if (top.wrapped.length > MOST_DEFINITIONS) throw tooMany();
  }
}
