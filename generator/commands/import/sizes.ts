// What an import sets so that its tools fit a model, and what it says of their cost.
import { jsonBytes } from "toolwright/internal/compiler";
import { toolTokens } from "../../lint/costs.js";
import type { Model, Tool } from "../../model/model.js";
import { listedTools } from "../../model/served.js";

/** Hosts cut a result at about 40 KB. `init` writes the same. */
export const MAX_RESULT = 30_000;
/** It leaves room under 20 KB for what `--compat` and a bound on results add. */
const MAX_SCHEMA = 15_000;
/** Several hosts refuse more tools than this. */
const MANY_TOOLS = 128;
/** A tenth of a common context window, spent before any work begins. */
const MANY_TOKENS = 20_000;

/** The `maxSchema` of each tool that needs one. */
export function schemaBounds({ tools }: Model): Map<string, number> {
  const isLarge = ({ listing: { inputSchema, outputSchema = {} } }: Tool): boolean =>
    jsonBytes(inputSchema ?? {}) > MAX_SCHEMA || jsonBytes(outputSchema) > MAX_SCHEMA;
  return new Map(tools.filter(isLarge).map(({ name }) => [name, MAX_SCHEMA]));
}

export function costLines(model: Model, hasTags: boolean): string[] {
  const tools = listedTools(model);
  const tokens = tools.reduce((sum, tool) => sum + toolTokens(tool), 0);
  const summarised = tools.filter((tool) => tool.maxSchema).length;
  const fewer = hasTags ? "Import only what you need with --tags, serve" : "Serve";
  return [
    `The project's list of tools costs a model about ${tokens.toLocaleString("en-US")} tokens.`,
    ...(summarised > 0
      ? [`${summarised} of ${tools.length} tools have "maxSchema", and list a summary of a large schema.`]
      : []),
    ...(model.server.maxResult ? [] : [`Results have no bound. Put "maxResult: ${MAX_RESULT}" under "server".`]),
    ...(tools.length > MANY_TOOLS || tokens > MANY_TOKENS
      ? [
          `That is more ${tools.length > MANY_TOOLS ? "tools than some hosts take" : "than a model works well with"}. ${fewer} a part with --groups, or serve all with --search, whose list costs under 1,000 tokens.`,
        ]
      : []),
  ];
}
