import type { Catalog } from "../core/catalog.js";
import type { JsonObject } from "../contract/json.js";

export type Offer = "tools" | "resources" | "prompts" | "completions";

export function offers(catalog: Catalog, offer: Offer): boolean {
  if (offer === "tools") return true;
  return offer === "completions" ? catalog.prompts.length + catalog.resources.length > 0 : catalog[offer].length > 0;
}

/** Lists are fixed from the start, so `listChanged` is never offered. */
export function capabilitiesOf(catalog: Catalog, ownExtensions: readonly string[] = []): JsonObject {
  const hasApp = catalog.resources.some(({ isApp }) => isApp);
  const extensions = [...(hasApp ? ["io.modelcontextprotocol/ui"] : []), ...ownExtensions];
  return {
    tools: {},
    logging: {},
    resources: offers(catalog, "resources") ? { subscribe: true } : undefined,
    prompts: offers(catalog, "prompts") ? {} : undefined,
    completions: offers(catalog, "completions") ? {} : undefined,
    extensions: extensions.length > 0 ? Object.fromEntries(extensions.map((name) => [name, {}])) : undefined,
  };
}
