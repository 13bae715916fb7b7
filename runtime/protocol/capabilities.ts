import type { Engine } from "../core/engine.js";
import type { JsonObject } from "../contract/json.js";

export type Feature = "tools" | "resources" | "prompts" | "completions";

export function offers({ catalog }: Engine, feature: Feature): boolean {
  if (feature === "tools") return true;
  return feature === "completions"
    ? catalog.prompts.length + catalog.resources.length > 0
    : catalog[feature].length > 0;
}

/** Lists are fixed from the start, so `listChanged` is never offered. */
export function capabilitiesOf(engine: Engine, ownExtensions: readonly string[] = []): JsonObject {
  const hasApp = engine.catalog.resources.some(({ isApp }) => isApp);
  const extensions = [...(hasApp ? ["io.modelcontextprotocol/ui"] : []), ...ownExtensions];
  return {
    tools: {},
    logging: {},
    resources: offers(engine, "resources") ? { subscribe: true } : undefined,
    prompts: offers(engine, "prompts") ? {} : undefined,
    completions: offers(engine, "completions") ? {} : undefined,
    extensions: extensions.length > 0 ? Object.fromEntries(extensions.map((name) => [name, {}])) : undefined,
  };
}
