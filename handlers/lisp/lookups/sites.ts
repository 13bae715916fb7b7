// Where a name occurs in source, and in what role. Roles follow from positions in the standard's forms alone.
import { headOf, type Node, symbolName } from "toolwright/parsers/lisp";
import type { LispReference } from "../../../generated/types.js";
import { isSkipped } from "../source/features.js";
import { methodParts } from "../source/names.js";

export type SiteKind = LispReference["call_sites"][number]["kind"];

export interface Site {
  node: Node;
  kind: SiteKind;
  /** The list that the name is the head of. */
  list?: Node;
  /** The operator that binds a local function of this name here. */
  shadowedBy?: string;
}

interface Scope {
  /** Set inside a quote or a backquote. */
  data?: "quoted" | "template";
  /** What a comma returns to. */
  unquoted?: Scope;
  shadows: ReadonlyMap<string, string>;
}

const BINDS_LIST = /^(LET\*?|PROG\*?|DO\*?|SYMBOL-MACROLET|WITH-SLOTS|WITH-ACCESSORS)$/;
const BINDS_ONE =
  /^(DOLIST|DOTIMES|DO-(ALL-|EXTERNAL-)?SYMBOLS|WITH-OPEN-(FILE|STREAM)|WITH-(INPUT-FROM|OUTPUT-TO)-STRING)$/;
const DEFINES_VALUE = /^(DEFVAR|DEFPARAMETER|DEFCONSTANT|DEFINE-SYMBOL-MACRO)$/;
const DEFINES_FUNCTION = /^(DEFUN|DEFMACRO|DEFINE-COMPILER-MACRO|DEFINE-SETF-EXPANDER|DEFTYPE)$/;
const NAMES_TEST = /^(TEST|DEF-TEST|DEFTEST|DEFINE-TEST)$/;

/** `names` are as the reader gives them. The name in a definition's own head is no site, unless it is a method's. */
export function findSites(forms: readonly Node[], names: ReadonlySet<string>): Site[] {
  const finder = new SiteFinder(names, new Set(forms));
  finder.visitAll(forms, { shadows: new Map() });
  return finder.sites.toSorted((a, b) => a.node.start - b.node.start);
}

class SiteFinder {
  readonly sites: Site[] = [];

  constructor(
    private readonly names: ReadonlySet<string>,
    private readonly topLevel: ReadonlySet<Node>,
  ) {}

  visitAll(nodes: readonly Node[], scope: Scope, kind?: SiteKind): void {
    for (const node of nodes) this.#visit(node, scope, kind);
  }

  #visit(node: Node | undefined, scope: Scope, kind: SiteKind = "reference"): void {
    if (!node) return;
    if (node.kind === "atom") this.#note(node, scope, kind);
    else if (node.kind === "feature") this.visitAll(readForms([node]), scope, kind);
    else if (node.kind === "prefix") this.#prefixed(node, scope);
    else if (node.kind === "list") this.#list(node, scope, kind);
    else this.visitAll(node.forms, quoted(scope));
  }

  #note(node: Node, scope: Scope, kind: SiteKind, list?: Node): void {
    const name = symbolName(node)!;
    if (!this.names.has(name) || node.token.startsWith("#")) return;
    const namesFunction = list !== undefined || kind === "function";
    const shadowedBy = namesFunction && !scope.data ? scope.shadows.get(name) : undefined;
    this.sites.push({ node, kind: scope.data ?? kind, list, shadowedBy });
  }

  #prefixed({ token, forms }: Node, scope: Scope): void {
    if (token === "`") this.visitAll(forms, { ...scope, data: "template", unquoted: scope });
    else if (token.startsWith(",")) this.visitAll(forms, scope.unquoted ?? scope);
    else if (token === "#.") this.visitAll(forms, { shadows: new Map() });
    else if (token === "#'") this.#functionName(forms[0], scope, "function");
    else this.visitAll(forms, /(=|::)$/.test(token) ? scope : quoted(scope));
  }

  #functionName(node: Node | undefined, scope: Scope, kind: SiteKind): void {
    this.#visit(headOf(node) === "SETF" ? node!.forms[1] : node, scope, kind);
  }

  #list(list: Node, scope: Scope, kind: SiteKind): void {
    const [head, ...operands] = readForms(list.forms);
    if (head?.kind !== "atom") return this.visitAll(list.forms, scope);
    this.#note(head, scope, kind === "set" ? "set" : "call", list);
    const operator = symbolName(head)!;
    if (scope.data) this.visitAll(operands, scope);
    else if (NAMES_TEST.test(operator) && this.topLevel.has(list)) this.visitAll(operands.slice(1), scope);
    else if (!this.#definition(operator, operands, scope) && !this.#binding(operator, operands, scope))
      this.#operation(operator, operands, scope);
  }

  #definition(operator: string, [name, ...rest]: Node[], scope: Scope): boolean {
    if (DEFINES_VALUE.test(operator)) this.visitAll(rest, scope);
    else if (DEFINES_FUNCTION.test(operator)) this.#lambda(rest, scope);
    else if (operator === "DEFMETHOD") {
      this.#functionName(name, scope, "method");
      this.#method(rest, scope);
    } else if (operator === "DEFGENERIC") {
      for (const option of rest.slice(1)) {
        if (headOf(option) === "METHOD") this.#method(option.forms.slice(1), scope);
        else this.#mentions(option, scope);
      }
    } else if (operator === "DEFCLASS" || operator === "DEFINE-CONDITION") {
      const [superclasses, slots, ...options] = rest;
      this.#mentions(superclasses, scope);
      for (const slot of slots?.forms ?? []) this.#slotOptions(slot.forms.slice(1), scope);
      this.visitAll(options, scope);
    } else if (operator === "DEFSTRUCT") {
      this.visitAll(name?.forms.slice(1) ?? [], scope);
      for (const slot of rest) this.visitAll(slot.forms.slice(1), scope);
    } else return operator === "DEFPACKAGE" || operator === "DEFINE-PACKAGE" || operator === "IN-PACKAGE";
    return true;
  }

  #slotOptions(options: readonly Node[], scope: Scope): void {
    for (let at = 0; at < options.length; at += 2) {
      const [key, value] = [symbolName(options[at]), options[at + 1]];
      if (key === "INITFORM") this.#visit(value, scope);
      else if (key === "READER" || key === "WRITER" || key === "ACCESSOR") this.#functionName(value, scope, "method");
      else this.#mentions(value, scope);
    }
  }

  #binding(operator: string, operands: Node[], scope: Scope): boolean {
    const [first, ...body] = operands;
    if (!first) return false;
    if (operator === "LAMBDA" || operator === "DESTRUCTURING-BIND" || operator === "MULTIPLE-VALUE-BIND")
      this.#lambda(operands, scope);
    else if (operator === "FLET" || operator === "LABELS" || operator === "MACROLET") {
      const locals = readForms(first.forms);
      const added = locals.map((local) => [headOf(local) ?? "", operator.toLowerCase()] as const);
      const inner = { ...scope, shadows: new Map([...scope.shadows, ...added]) };
      for (const local of locals) this.#lambda(local.forms.slice(1), operator === "LABELS" ? inner : scope);
      this.visitAll(body, inner);
    } else if (BINDS_LIST.test(operator) || BINDS_ONE.test(operator)) {
      for (const binding of BINDS_ONE.test(operator) ? [first] : readForms(first.forms)) this.#variable(binding, scope);
      // The end test of DO is a list of forms.
      if (operator === "DO" || operator === "DO*") this.visitAll(body.shift()?.forms ?? [], scope);
      this.visitAll(body, scope);
    } else return false;
    return true;
  }

  #operation(operator: string, operands: Node[], scope: Scope): void {
    const [first, ...rest] = operands;
    if (operator === "QUOTE") this.visitAll(operands, quoted(scope));
    else if (operator === "FUNCTION") this.#functionName(first, scope, "function");
    else if (operator === "DECLARE" || operator === "DECLAIM") for (const each of operands) this.#mentions(each, scope);
    else if (operator === "COND") for (const clause of operands) this.visitAll(clause.forms, scope);
    else if (/^([EC]?(TYPE)?CASE|HANDLER-CASE|RESTART-CASE)$/.test(operator)) {
      this.#visit(first, scope);
      for (const { forms } of readForms(rest)) {
        this.#mentions(forms[0], /^[EC]?CASE$/.test(operator) ? quoted(scope) : scope);
        if (operator.includes("-")) this.#lambda(forms.slice(1), scope);
        else this.visitAll(forms.slice(1), scope);
      }
    } else if (operator === "HANDLER-BIND") {
      for (const { forms } of first?.forms ?? []) this.visitAll(forms, scope);
      this.visitAll(rest, scope);
    } else if (/^(FUNCALL|APPLY|MULTIPLE-VALUE-CALL)$/.test(operator) && first?.token === "'") {
      // A symbol names the global function, whatever is bound locally.
      this.#functionName(first.forms[0], { shadows: new Map() }, "function");
      this.visitAll(rest, scope);
    } else operands.forEach((each, at) => this.#visit(each, scope, isPlace(operator, at) ? "set" : "reference"));
  }

  #method(forms: readonly Node[], scope: Scope): void {
    this.#lambda(forms.slice(methodParts(forms).qualifiers.length), scope);
  }

  /** A default value and a specializer stand in the same position, and are treated alike. */
  #lambda([parameters, ...body]: readonly Node[], scope: Scope): void {
    for (const parameter of readForms(parameters?.forms ?? [])) this.#variable(parameter, scope);
    this.visitAll(body, scope);
  }

  #variable(binding: Node, scope: Scope): void {
    if (binding.kind !== "list") return this.#visit(binding, scope, "bind");
    this.#mentions(binding.forms[0], scope, "bind");
    this.visitAll(binding.forms.slice(1), scope);
  }

  /** For a place where no list is a call, such as a type or a declaration. */
  #mentions(node: Node | undefined, scope: Scope, kind?: SiteKind): void {
    if (node?.kind === "list") for (const each of node.forms) this.#mentions(each, scope, kind);
    else this.#visit(node, scope, kind);
  }
}

function quoted(scope: Scope): Scope {
  return { ...scope, data: scope.data ?? "quoted" };
}

/** Without feature expressions, and without the forms that SBCL is sure to skip. */
function readForms(nodes: readonly Node[]): Node[] {
  return nodes.flatMap((node) => {
    if (node.kind !== "feature") return node;
    return isSkipped(node) ? [] : readForms(node.forms.slice(1));
  });
}

function isPlace(operator: string, position: number): boolean {
  if (/^P?SET[FQ]$/.test(operator)) return position % 2 === 0;
  if (/^(INCF|DECF|POP)$/.test(operator)) return position === 0;
  return /^PUSH(NEW)?$/.test(operator) && position === 1;
}
