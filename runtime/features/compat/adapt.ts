import type { ListedTool, ServerDefinition, ToolModule } from "../../contract/definition.js";
import { Slot } from "../../contract/schema/shape.js";
import { withoutOptionalNulls } from "../../contract/schema/walk.js";
import type { Stage } from "../../core/pipeline/stage.js";
import type { Compat } from "./profiles.js";
import { simplifyInput, simplifyOutput } from "./simplify.js";

export function adaptTools(
  tools: readonly ListedTool[],
  profile: Compat,
  { strictArguments }: Pick<ServerDefinition, "strictArguments">,
): ListedTool[] {
  return tools.map((tool) => ({
    ...tool,
    inputSchema: simplifyInput(tool.inputSchema, profile, !strictArguments),
    outputSchema: tool.outputSchema && simplifyOutput(tool.outputSchema),
  }));
}

/** The schemas for OpenAI require every field, so a model sends null for one that it leaves out. */
export function dropOptionalNulls(module: ToolModule): Stage {
  const slot = Slot.of(module.input);
  return (call, next) => {
    call.input = withoutOptionalNulls(slot, call.input);
    return next(call);
  };
}
