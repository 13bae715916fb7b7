// One patch of lisp-patch-form, on text alone.
import { parse, type Tree } from "toolwright/parsers/lisp";
import { ToolError } from "toolwright/runtime";
import { counted } from "../wording.js";
import type { Address } from "./addresses.js";
import { bracketWarning, findStrayBracket } from "./brackets.js";
import { LineBreaks } from "./line-breaks.js";
import { descendants } from "./regions.js";
import type { Source } from "./source-file.js";
import { describeProblem, findEditable, newProblem } from "./trouble.js";

export interface Patch extends Address {
  old_text: string;
  new_text: string;
}

export interface Patched {
  after: Source;
  /** The form, before and after. */
  original: string;
  patched: string;
  bracketWarning: string | undefined;
}

export function applyPatch(source: Source, patch: Patch): Patched {
  if (patch.old_text === "")
    throw new ToolError("old_text is empty. Give the text to replace.", { code: "invalid-arguments" });
  const { whole } = findEditable(source, patch);
  const original = whole.text;
  const [start, end] = locate(original, patch.old_text);
  const before = original.slice(0, start);
  const patched =
    patch.new_text === patch.old_text
      ? original
      : before + new LineBreaks(source.text).conform(patch.new_text, before) + original.slice(end);

  const after = source.spliced(whole.start, whole.end, patched);
  const alone = parse(patched, { customSyntax: true });
  const problem = newProblem(source, after, whole.start);
  if (problem || alone.problems.length > 0) {
    const why = problem ? describeProblem(after.tree, problem) : `${describeProblem(alone)} of the form`;
    throw refusal(`The patched form would not parse: ${why}.${imbalance(alone)}`);
  }
  if (alone.forms.length !== 1)
    throw refusal(
      `The patch would turn one form into ${alone.forms.length}. Use lisp-edit-form to add or delete forms.`,
    );
  if (alone.children.at(-1)?.kind === "comment" && !/^[ \t\r]*(;|\n|$)/.test(source.text.slice(whole.end)))
    throw refusal("The patch ends in a comment, which would swallow the code after the form.");
  const warning = findStrayBracket([whole]) ? undefined : bracketWarning(patched, alone.forms);
  return { after, original, patched, bracketWarning: warning };
}

function refusal(message: string): ToolError {
  return new ToolError(`${message} Nothing was written.`, { code: "unparseable-content" });
}

/** The one range of `form` that is `wanted`. Models do not see carriage returns, so LF stands for CRLF too. */
function locate(form: string, wanted: string): [start: number, end: number] {
  const isLiteral = wanted.includes("\r");
  const searched = isLiteral ? form : form.replaceAll("\r\n", "\n");
  const first = searched.indexOf(wanted);
  if (first < 0) {
    const squeeze = (text: string): string => text.replace(/\s+/g, " ").trim();
    const hint = squeeze(form).includes(squeeze(wanted)) ? " It is there with other spaces or line breaks." : "";
    throw new ToolError(`old_text was not found in the form.${hint} Copy it from lisp-read-file with name_pattern.`, {
      code: "text-not-found",
    });
  }
  if (searched.includes(wanted, first + 1))
    throw new ToolError("old_text occurs more than once in the form. Add some of the text around it.", {
      code: "ambiguous-text",
    });
  const pass = (from: number, count: number): number => {
    let at = from;
    for (let passed = 0; passed < count; passed++) at += !isLiteral && form.startsWith("\r\n", at) ? 2 : 1;
    return at;
  };
  const start = pass(0, first);
  return [start, pass(start, wanted.length)];
}

function imbalance(tree: Tree): string {
  if (tree.problems.some(({ kind }) => kind !== "unclosed" && kind !== "extra-close")) return "";
  let open = 0;
  for (const { kind } of descendants(tree.children))
    open += kind === "close" ? -1 : Number(kind === "list" || kind === "vector");
  if (open === 0) return "";
  return ` It has ${counted(Math.abs(open), "closing parenthesis", "closing parentheses")} too ${open > 0 ? "few" : "many"}.`;
}
