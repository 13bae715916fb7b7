import type { Model, Tool } from "../model/model.js";
import { listedTools } from "../model/served.js";
import type { Place } from "../spec/diagnostics.js";
import type { Located } from "../spec/located.js";

export interface Finding {
  at: Located | Place;
  /** What is wrong, in which host, and the fix. */
  message: string;
  isError?: boolean;
  /** The tool whose own `lint` may switch it off. */
  tool?: Tool;
}

export type Rule = (model: Model) => Finding[];

const MOST_NAMED = 5;

export function eachTool(tools: readonly Tool[], find: (tool: Tool) => Finding | undefined): Finding[] {
  return tools.flatMap((tool) => {
    const finding = find(tool);
    return finding ? { ...finding, tool } : [];
  });
}

/** A rule about hosts, which never see a hidden tool. */
export function ofListedTools(find: (tool: Tool, model: Model) => Finding | undefined): Rule {
  return (model) => eachTool(listedTools(model), (tool) => find(tool, model));
}

/** Names for a message, so that a tool gets one finding from a rule however many of its fields break it. */
export function quoted(names: readonly string[]): string {
  const distinct = [...new Set(names)];
  const shown = distinct.slice(0, MOST_NAMED).map((name) => JSON.stringify(name));
  return shown.join(", ") + (distinct.length > MOST_NAMED ? ` and ${distinct.length - MOST_NAMED} more` : "");
}
