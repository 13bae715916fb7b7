import { MAX_NESTING, parse } from "toolwright/parsers/lisp";
import { result, ToolError } from "toolwright/runtime";
import type { ReplEvalHandler, ReplEvalOutput } from "../../generated/types.js";
import { confinementNote } from "./live/confined.js";
import { errorText } from "./live/error-text.js";
import { askImage } from "./live/image.js";
import { partsText } from "./live/inspection-text.js";
import { joinLines, section } from "./wording.js";

const replEval: ReplEvalHandler = async (input, ctx) => {
  if (input.code.length > MAX_NESTING && parse(input.code).problems.some(({ kind }) => kind === "too-deep")) {
    throw new ToolError(`The code is nested more than ${MAX_NESTING} deep, and was not run.`, { code: "too-deep" });
  }
  const data = await askImage<ReplEvalOutput>(ctx, "eval", input);
  const { result_object_id: id, result_preview: preview, error_context: failure } = data;
  for (const frame of failure?.frames ?? []) frame.source_file &&= await ctx.workspace.relative(frame.source_file);
  if (failure) failure.message = joinLines(failure.message, confinementNote(ctx.config, failure.message));
  const content = joinLines(
    data.value,
    id && `[object-id: ${id}]`,
    // Other values show their parts when they are printed.
    preview && data.value?.startsWith("#<") && partsText(preview),
    section("stdout", data.stdout),
    section("stderr", data.stderr),
    failure && errorText(failure),
  );
  return result({ content: content || "(Evaluated. Nothing was printed.)", data });
};
export default replEval;
