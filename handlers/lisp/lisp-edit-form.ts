import { result, ToolError } from "toolwright/runtime";
import type { LispEditFormHandler, LispEditFormOutput } from "../../generated/types.js";
import { applyEdit } from "./source/edit.js";
import { checkGuardedFile, checkGuardedForm, givenGuard, guardOf, guardToken } from "./source/guard.js";
import { updateSource } from "./source/source-file.js";
import { characterCount, isGiven } from "./source/text.js";
import { findEditable } from "./source/trouble.js";
import { counted, joinLines } from "./wording.js";

const editForm: LispEditFormHandler = async (input, { workspace }) => {
  const { operation, form_type, form_name } = input;
  if (operation !== "delete" && !isGiven(input.content))
    throw new ToolError(`${operation} needs content. To remove the form, use the operation delete.`, {
      code: "invalid-arguments",
    });
  const guard = givenGuard(input.guard, input.guard_token);

  const { source, definition, after, content, keptFeatures, wasSpaced, hardLinkCut } = await updateSource(
    workspace,
    input,
    (source) => {
      if (guard) checkGuardedFile(guard, source);
      const definition = findEditable(source, input);
      if (guard) checkGuardedForm(guard, source, definition);
      return { source, definition, ...applyEdit(source, definition, input) };
    },
  );

  const data: LispEditFormOutput = {
    path: source.origin.path,
    operation,
    form_type,
    form_name,
    line: source.lines.lineAt(definition.form.start),
    would_change: after.text !== source.text,
    hard_link_cut: hardLinkCut,
    bytes: characterCount(after.text),
    forms: operation === "replace" ? undefined : content?.forms.length,
    parinfer_warning: content?.repairs,
    bracket_warning: content?.bracketWarning,
    kept_feature_expression: keptFeatures,
    inactive_form: definition.isInactive || undefined,
    blank_lines_normalized: wasSpaced || undefined,
    ...(input.dry_run && {
      original: definition.whole.text,
      preview: after.text,
      preview_form: content?.text ?? "",
      guard_token: guardToken(guardOf(source, definition)),
    }),
  };
  return result({ content: describeEdit(data, input.dry_run), data });
};
export default editForm;

function describeEdit(edit: LispEditFormOutput, isDryRun: boolean): string {
  const target = `${edit.form_type} ${edit.form_name} at ${edit.path}:${edit.line}`;
  const action =
    edit.forms === undefined
      ? edit.operation
      : `insert ${counted(edit.forms, "form")} ${edit.operation.slice("insert_".length)}`;
  const outcome = isDryRun ? `Dry run, so nothing was written: ${action} ${target}.` : `Done: ${action} ${target}.`;
  return joinLines(
    edit.would_change ? outcome : `No change: ${target} already has this content.`,
    edit.kept_feature_expression && `The form keeps its ${edit.kept_feature_expression}.`,
    edit.inactive_form && "NOTE: SBCL does not read the addressed form, because of its feature expression.",
    edit.blank_lines_normalized && "Blank lines around it were evened out.",
    edit.parinfer_warning && `WARNING: ${edit.parinfer_warning}`,
    edit.bracket_warning && `WARNING: ${edit.bracket_warning}`,
    isDryRun &&
      joinLines(
        "--- original",
        edit.original,
        edit.preview_form && `--- new\n${edit.preview_form}`,
        `[guard: ${edit.guard_token}]`,
      ),
  );
}
