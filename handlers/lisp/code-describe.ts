import { result } from "toolwright/runtime";
import type { CodeDescribeHandler, CodeDescribeOutput } from "../../generated/types.js";
import { type Definition, placeLines, placeOf } from "./live/definition.js";
import { askImage } from "./live/image.js";
import { joinLines } from "./wording.js";

type Described = Pick<CodeDescribeOutput, "name" | "type" | "arglist" | "documentation"> & { definition?: Definition };

const codeDescribe: CodeDescribeHandler = async (input, ctx) => {
  const { definition, ...described } = await askImage<Described>(ctx, "describe", input);
  const { name, type, arglist, documentation } = described;
  const place = await placeOf(definition, ctx.workspace);
  const content = joinLines(
    `${name} (${type})${arglist ? ` ${arglist}` : ""}`,
    documentation,
    placeLines(place),
    (type === "class" || type === "generic-function") && "clos-describe lists its methods.",
  );
  return result({ content, data: { ...described, ...place } });
};
export default codeDescribe;
