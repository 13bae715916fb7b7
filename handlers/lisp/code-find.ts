import { result } from "toolwright/runtime";
import type { CodeFindHandler } from "../../generated/types.js";
import { type Definition, placeLines, placeOf } from "./live/definition.js";
import { askImage } from "./live/image.js";
import { joinLines, placeText } from "./wording.js";

const codeFind: CodeFindHandler = async (input, ctx) => {
  const { name, definitions } = await askImage<{ name: string; definitions: Definition[] }>(ctx, "find", input);
  const all = await Promise.all(
    definitions.map(async (each) => ({
      kind: each.kind,
      detail: each.detail,
      ...(await placeOf(each, ctx.workspace)),
    })),
  );
  const [first, others] = [all[0]!, all.slice(1)];
  const content = joinLines(
    `${name} (${first.kind})`,
    placeLines(first),
    ...others.map(
      ({ kind, detail, path, line }) =>
        `Also: ${kind}${detail ? ` ${detail}` : ""}${path ? ` at ${placeText(path, line)}` : ""}`,
    ),
  );
  return result({ content, data: { ...first, others: others.length > 0 ? others : undefined } });
};
export default codeFind;
