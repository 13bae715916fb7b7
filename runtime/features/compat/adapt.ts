// Changes to the list of tools that depend on how a server was started.
import type { Catalog } from "../../core/catalog.js";
import type { ServerDefinition } from "../../contract/definition.js";
import type { JsonObject } from "../../contract/json.js";
import type { ServerOptions } from "../../core/options.js";
import { simplifyInput, simplifyOutput } from "./compat.js";

export interface ListedTool extends JsonObject {
  name: string;
  description: string;
  inputSchema: JsonObject & { properties?: Record<string, JsonObject> };
  outputSchema?: JsonObject;
}

export function adaptTools(
  entries: readonly string[],
  catalog: Catalog,
  { strictArguments }: ServerDefinition,
  { compat, redis }: ServerOptions,
): string[] {
  return entries.map((json) => {
    const tool = JSON.parse(json) as ListedTool;
    // Clients then repeat the handle as Mcp-Param-Session, where a proxy can see it.
    if (redis && catalog.isStateful(catalog.tools.get(tool.name)!))
      tool.inputSchema.properties!.session!["x-mcp-header"] = "Session";
    if (compat) {
      tool.inputSchema = simplifyInput(tool.inputSchema, compat, !strictArguments);
      tool.outputSchema &&= simplifyOutput(tool.outputSchema);
    }
    return JSON.stringify(tool);
  });
}
