// Which text lisp-macroexpand expands, and in which package and readtable.
import { parse, symbolName } from "toolwright/parsers/lisp";
import { type ReadOnlyWorkspace, ToolError } from "toolwright/runtime";
import type { LispMacroexpandInput } from "../../../generated/types.js";
import { type Definition, definitionsOf, fullName, packageAt } from "../source/definitions.js";
import { readSource, type Source } from "../source/source-file.js";
import { isGiven } from "../source/text.js";
import { findEditable } from "../source/trouble.js";
import { findSites } from "./sites.js";

const MOST_CALLS = 10;

export interface Targets {
  forms: { label: string; text: string }[];
  package?: string;
  readtable?: string;
  note?: string;
}

export async function findTargets(input: LispMacroexpandInput, workspace: ReadOnlyWorkspace): Promise<Targets> {
  const { path, code, form_type, form_name = "", sub_form, readtable } = input;
  if (isGiven(code)) {
    if ([path, form_type, form_name, sub_form].some(isGiven))
      throw invalid("code does not go with path, form_type, form_name or sub_form. Give one or the other.");
    return { forms: [{ label: "code", text: code }] };
  }
  if (!isGiven(path) || !isGiven(form_type)) throw invalid("Give code, or give path, form_type and form_name.");

  const source = await readSource(workspace, path, readtable);
  const definition = findEditable(source, { form_type, form_name });
  const { form } = definition;
  const definitions = definitionsOf(source.tree);
  const active = definitions.filter(({ isInactive }) => !isInactive);
  const firstPackage = active.find(({ type }) => type === "in-package");
  const readtableChange = active.findLast(({ type, whole }) => type === "in-readtable" && whole.start < form.start);
  const label = `${definition.type} ${fullName(definition)} (${source.origin.path}:${source.lines.lineAt(form.start)})`;
  return {
    package: packageAt(definitions, Math.max(form.start, firstPackage?.whole.start ?? 0)),
    readtable: readtableChange?.form.forms[1]?.text,
    ...(isGiven(sub_form) ? callsIn(source, definition, sub_form) : { forms: [{ label, text: form.text }] }),
  };
}

function callsIn(source: Source, definition: Definition, macro: string): Targets {
  if (source.hasCustomSyntax)
    throw invalid("sub_form needs the standard readtable. Expand the whole form, or pass the call as code.");
  const name = symbolName(parse(macro).forms[0]);
  if (name === undefined) throw invalid("sub_form is the name of a macro, such as with-open-file.");
  const calls = findSites([definition.form], new Set([name])).filter(({ list, kind }) => list && kind !== "quoted");
  if (calls.length === 0)
    throw new ToolError(
      `${definition.type} ${fullName(definition)} has no call of ${macro}. Quoted lists do not count. lisp-read-file shows the form.`,
      { code: "form-not-found" },
    );
  const forms = calls.slice(0, MOST_CALLS).map(({ list, kind, shadowedBy }) => {
    const { line, column } = source.lines.positionAt(list!.start);
    const shadow = shadowedBy ? `, shadowed by ${shadowedBy}, but expanded as the global macro` : "";
    const template = kind === "template" ? ", inside a backquote" : "";
    return { label: `${macro} (${source.origin.path}:${line}:${column})${shadow}${template}`, text: list!.text };
  });
  const note = `These are the first ${MOST_CALLS} of ${calls.length} calls. Pass any other as code.`;
  return { forms, note: calls.length > MOST_CALLS ? note : undefined };
}

function invalid(message: string): ToolError {
  return new ToolError(message, { code: "invalid-arguments" });
}
