import { MAX_NESTING, parse } from "toolwright/parsers/lisp";
import { result, ToolError } from "toolwright/runtime";
import type { ReplEvalHandler, ReplEvalOutput } from "../../generated/types.js";
import { confinementNote } from "./live/confined.js";
import { errorText } from "./live/error-text.js";
import { askImage } from "./live/image.js";
import { partsText } from "./live/inspection-text.js";
import { REDEFINED_STRUCTURE } from "./live/load-report.js";
import { joinLines, noticesText, section } from "./wording.js";

const STRUCTURE_ADVICE =
  "Restarts cannot be chosen afterwards. To give up the old instances, evaluate (handler-bind ((error #'continue)) (eval '(defstruct ...))), and then the code that uses the structure. Or call pool-kill-worker, and load again.";

const replEval: ReplEvalHandler = async (input, ctx) => {
  if (input.code.length > MAX_NESTING && parse(input.code).problems.some(({ kind }) => kind === "too-deep")) {
    throw new ToolError(`The code is nested more than ${MAX_NESTING} deep, and was not run.`, { code: "too-deep" });
  }
  const data = await askImage<ReplEvalOutput>(ctx, "eval", input);
  const { result_object_id: id, result_preview: preview, error_context: failure } = data;
  for (const frame of failure?.frames ?? []) frame.source_file &&= await ctx.workspace.relative(frame.source_file);
  if (failure)
    failure.message = joinLines(
      failure.message,
      REDEFINED_STRUCTURE.test(failure.message) && STRUCTURE_ADVICE,
      confinementNote(ctx.config, failure.message),
    );
  const content = joinLines(
    data.value_count === 0 ? "; No values" : data.value,
    id && `[object-id: ${id}]`,
    // Other values show their parts when they are printed.
    preview && data.value?.startsWith("#<") && partsText(preview),
    laterValuesText(data),
    section("stdout", data.stdout),
    section("stderr", data.stderr),
    failure && errorText(failure),
    noticesText(data.notices),
  );
  return result({ content: content || "(Evaluated. Nothing was printed.)", data });
};
export default replEval;

function laterValuesText({ values = [], value_count: count = 0 }: ReplEvalOutput): string {
  return joinLines(
    ...values
      .slice(1)
      .map(({ value, object_id: id }, index) => `;; value ${index + 2}\n${value}${id ? ` [object-id: ${id}]` : ""}`),
    count > values.length && `...(${count} values in all; the variable / holds them)`,
  );
}
