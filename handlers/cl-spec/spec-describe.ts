import { result } from "toolwright/runtime";
import type { SpecDescribeHandler, SpecDescription } from "../../generated/types.js";
import { askImage } from "../lisp/live/image.js";
import { joinLines } from "../lisp/wording.js";
import { withLibrary } from "./library.js";
import { obstacleText } from "./wording.js";

const specDescribe: SpecDescribeHandler = async (input, ctx) => {
  const data = await withLibrary(ctx, () => askImage<Partial<SpecDescription>>(ctx, "spec-describe", input));
  return result({ content: obstacleText(data) ?? descriptionText(data), data });
};
export default specDescribe;

function descriptionText(description: SpecDescription): string {
  const { kind, name, documentation, definition_digest: digest, source_form, truncated } = description;
  const { spec, arguments: parameters, body, preconditions, returns, signals, postconditions, cases } = description;
  return joinLines(
    `${kind} ${name?.qualified}${digest ? `, digest ${digest}` : ""}`,
    documentation,
    // The form says all that the parts do, but a definition that a program registered may have none.
    source_form ?? JSON.stringify({ spec, parameters, body, preconditions, returns, signals, postconditions, cases }),
    truncated && "A form was cut. Raise max_chars for the rest.",
  );
}
