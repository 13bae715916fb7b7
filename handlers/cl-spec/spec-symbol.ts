import { result, ToolError } from "toolwright/runtime";
import type { SpecOverview, SpecSymbolHandler, SpecSymbolInput } from "../../generated/types.js";
import { type Definition, placeOf } from "../lisp/live/definition.js";
import { askImage, type LispContext } from "../lisp/live/image.js";
import { joinLines, placeText } from "../lisp/wording.js";
import { withLibrary } from "./library.js";
import { obstacleText, propertyText } from "./wording.js";

const specSymbol: SpecSymbolHandler = async (input, ctx) => {
  const data = await withLibrary(ctx, async () => ({
    ...(await askImage<Partial<SpecOverview>>(ctx, "spec-symbol", input)),
    runtime: input.include_runtime ? await runtimeOf(input, ctx) : undefined,
  }));
  return result({ content: obstacleText(data) ?? overviewText(data), data });
};
export default specSymbol;

async function runtimeOf(input: SpecSymbolInput, ctx: LispContext): Promise<SpecOverview["runtime"]> {
  try {
    const { type, arglist, documentation, definition } = await askImage<{
      type: string;
      arglist: string | null;
      documentation: string | null;
      definition?: Definition;
    }>(ctx, "describe", input);
    const { path, line } = await placeOf(definition, ctx.workspace);
    return { type, arglist, documentation, source_file: path, source_line: line };
  } catch (error) {
    // The name of a spec or a property means nothing to Lisp itself.
    if (error instanceof ToolError && error.code === "not-defined") return undefined;
    throw error;
  }
}

function overviewText({ symbol, runtime, registry, properties = [], nothing_registered }: SpecOverview): string {
  return joinLines(
    [symbol?.qualified, runtime && `(${runtime.type})`, runtime?.arglist].filter(Boolean).join(" "),
    runtime?.documentation,
    runtime?.source_file && `Defined at ${placeText(runtime.source_file, runtime.source_line)}`,
    registry?.spec && "It names a data spec. Read it with spec-describe, kind spec.",
    registry?.function_spec && "It has a contract. Read it with spec-describe, kind function-spec.",
    ...properties.map(propertyText),
    nothing_registered && "Nothing is registered for it. If its specs are in another system, load that.",
  );
}
