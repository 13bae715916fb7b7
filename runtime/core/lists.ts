import { type Entry, isHidden, type ListedTool, type Listing, type ResourceEntry } from "../contract/definition.js";
import type { Principal } from "../contract/principal.js";
import type { Core } from "./core.js";
import type { Awaitable } from "../contract/lazy.js";
import { mayUse } from "./scopes.js";

export type ListName = "tools" | "resources" | "resourceTemplates" | "prompts";

export interface ListPlugin {
  /** Changes how tools are listed. */
  adaptTools?: (tools: ListedTool[]) => Awaitable<ListedTool[]>;
}

/** Hosts keep a tool from the model if it is for its app alone. */
export function isForModel({ _meta }: ListedTool): boolean {
  return (_meta as { ui?: { visibility?: string[] } } | undefined)?.ui?.visibility?.includes("model") ?? true;
}

/** A list is kept for each set of scopes that callers hold, up to this many. */
const MAX_KEPT_LISTS = 64;

/** What each caller is shown, joined from the JSON that the compiler serialised. */
export class Lists {
  readonly #kept = new Map<string, string>();

  constructor(
    private readonly core: Pick<Core, "definition" | "catalog">,
    private readonly plugins: readonly ListPlugin[],
  ) {}

  async json(name: ListName, principal: Principal): Promise<string> {
    const { definition, catalog } = this.core;
    const adapters = name === "tools" ? this.plugins.flatMap(({ adaptTools }) => adaptTools ?? []) : [];
    const key = [name, ...catalog.scopes.filter((scope) => principal.scopes.includes(scope))].join(" ");
    let json = this.#kept.get(key);
    if (json === undefined) {
      json = `[${this.entries(name, (await definition.listing()).default, principal).join(",")}]`;
      for (const adapt of adapters) json = JSON.stringify(await adapt(JSON.parse(json) as ListedTool[]));
      if (this.#kept.size >= MAX_KEPT_LISTS) this.#kept.clear();
      this.#kept.set(key, json);
    }
    return json;
  }

  /** As the compiler wrote them, before any plug-in has adapted them. */
  entries(name: ListName, listing: Listing, principal: Principal): string[] {
    const { definition, catalog } = this.core;
    const { tools, resources, prompts } = definition;
    const isShown = (entry: Entry<unknown>): boolean => catalog.isInServedGroup(entry) && mayUse(principal, entry);
    if (name === "prompts") return listing.prompts.filter((_, i) => isShown(prompts[i]!));
    if (name !== "tools") {
      const wanted = (entry: ResourceEntry): boolean => entry.uri.includes("{") === (name === "resourceTemplates");
      return listing.resources.filter((_, i) => wanted(resources[i]!) && isShown(resources[i]!));
    }
    const variants = new Map(catalog.isReadOnly ? Object.entries(listing.readOnlyTools) : []);
    const listed: string[] = [];
    tools.forEach((tool, i) => {
      if (catalog.tools.has(tool.name) && !isHidden(tool) && mayUse(principal, tool))
        listed.push(variants.get(tool.name) ?? listing.tools[i]!);
    });
    return listed;
  }
}
