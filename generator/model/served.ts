// What a server offers when it starts.
import type { Group, Model, Tool } from "./model.js";

type GroupFacts = Pick<Group, "name" | "enabled" | "requires">;

export function withRequired(groups: readonly GroupFacts[], names: readonly string[]): Set<string> {
  const on = new Set(names);
  for (const name of on)
    for (const required of groups.find((each) => each.name === name)?.requires ?? []) on.add(required);
  return on;
}

export function groupsOnByDefault(groups: readonly GroupFacts[]): Set<string> {
  return withRequired(
    groups,
    groups.flatMap(({ name, enabled }) => (enabled ? name : [])),
  );
}

/** The tools that MCP clients can see. */
export function listedTools({ tools }: Model): Tool[] {
  return tools.filter(({ hints }) => !hints.includes("hidden"));
}
