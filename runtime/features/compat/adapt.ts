import type { ToolResult } from "../../contract/content.js";
import type { ListedTool, ServerDefinition, ToolModule } from "../../contract/definition.js";
import { getOwn, isObject } from "../../contract/json.js";
import { Slot } from "../../contract/schema/shape.js";
import { withoutOptionalNulls } from "../../contract/schema/walk.js";
import type { Stage } from "../../core/pipeline/stage.js";
import { forCodex } from "./codex.js";
import { type Compat, hidesText } from "./profiles.js";
import { adaptResult } from "./results.js";
import { simplifyInput, simplifyOutput } from "./simplify.js";

/** Gemini CLI adds it to every tool for its own use, and sends it on. */
const GEMINI_ARGUMENT = "wait_for_previous";

const hasApp = ({ _meta }: ListedTool): boolean => getOwn(_meta, "ui") !== undefined;

export function adaptTools(
  tools: readonly ListedTool[],
  profile: Compat,
  { strictArguments }: Pick<ServerDefinition, "strictArguments">,
): ListedTool[] {
  return tools.map((tool) => {
    const simplified = simplifyInput(tool.inputSchema, profile, !strictArguments);
    const { schema, notes } = profile === "codex" ? forCodex(simplified) : { schema: simplified, notes: [] };
    // An output schema promises structured content with every result.
    const isAlwaysStructured = !hidesText(profile) || hasApp(tool);
    return {
      ...tool,
      description: [tool.description, ...notes].filter(Boolean).join("\n\n"),
      inputSchema: schema,
      outputSchema: isAlwaysStructured ? tool.outputSchema && simplifyOutput(tool.outputSchema) : undefined,
    };
  });
}

export function adaptReply(
  result: ToolResult,
  name: string,
  profile: Compat,
  definition: ServerDefinition,
): Promise<ToolResult> {
  return adaptResult(result, profile, async () => {
    const listed = (await definition.listing()).default.tools[definition.tools.findIndex((tool) => tool.name === name)];
    return listed !== undefined && hasApp(JSON.parse(listed) as ListedTool);
  });
}

/** Takes out of a call what the host put there, and the model did not mean. */
export function adaptInput(module: ToolModule, profile: "openai" | "gemini"): Stage {
  const slot = Slot.of(module.input);
  const isOwn = slot.shapes.some(({ fields }) => fields.has(GEMINI_ARGUMENT));
  return (call, next) => {
    // The schemas for OpenAI require every field, so a model sends null for one that it leaves out.
    if (profile === "openai") call.input = withoutOptionalNulls(slot, call.input);
    else if (!isOwn && isObject(call.input)) {
      const { [GEMINI_ARGUMENT]: _wait, ...own } = call.input;
      call.input = own;
    }
    return next(call);
  };
}
