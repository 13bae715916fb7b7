// What each group takes of a model's context.
import type { Group, Model, Tool } from "../model/model.js";
import { groupsOnByDefault, listedTools } from "../model/served.js";
import type { Diagnostics } from "../spec/diagnostics.js";
import { BYTES_PER_TOKEN } from "./limits.js";
import { quoted } from "./rule.js";

export interface Cost {
  /** Null for what is always on. */
  group: string | null;
  enabled: boolean;
  tools: number;
  tokens: number;
  budget?: number;
}

const COSTLIEST_SHOWN = 3;

const tokensOf = (text: string): number => Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);

/** Hosts keep output schemas and annotations to themselves. */
export function toolTokens({ name, listing: { description, inputSchema } }: Tool): number {
  return tokensOf(JSON.stringify({ name, description, inputSchema }));
}

/** Also reports each group that is over its budget. */
export function weighGroups(model: Model, diagnostics: Diagnostics): Cost[] {
  const byDefault = groupsOnByDefault(model.groups);
  const weighed = listedTools(model).map((tool) => ({ name: tool.name, group: tool.group, tokens: toolTokens(tool) }));
  const costOf = (group: Group | undefined): Cost => {
    const tools = weighed.filter((tool) => tool.group === group);
    const tokens = tools.reduce((sum, tool) => sum + tool.tokens, tokensOf((group ?? model.server).instructions ?? ""));
    if (group?.budget !== undefined && tokens > group.budget) {
      const dearest = tools.toSorted((a, b) => b.tokens - a.tokens).slice(0, COSTLIEST_SHOWN);
      const advice = dearest.length > 0 ? ` Its largest tools: ${quoted(dearest.map(({ name }) => name))}.` : "";
      const message = `The group "${group.name}" costs about ${tokens} tokens, and its budget is ${group.budget}.${advice}`;
      diagnostics.error(group.at.at("budget"), "over-budget", message);
    }
    const enabled = !group || byDefault.has(group.name);
    return { group: group?.name ?? null, enabled, tools: tools.length, tokens, budget: group?.budget };
  };
  return [undefined, ...model.groups].map(costOf).filter(({ group, tokens }) => group !== null || tokens > 0);
}
