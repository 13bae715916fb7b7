import { didYouMean, isArray, type RoutePart } from "toolwright/internal/compiler";
import type { Diagnostics } from "../spec/diagnostics.js";
import type { ToolSpec } from "../spec/format.js";
import type { Located } from "../spec/located.js";
import { contractNode, fieldNamesOf, fieldOf, shapesOf } from "./contracts.js";
import type { Contract, Tool } from "./model.js";
import type { Scope } from "./scope.js";

const isWord = (part: RoutePart | undefined): part is string => typeof part === "string";

export function routeText(route: readonly RoutePart[]): string {
  return route.map((part) => (isWord(part) ? part : `{${part.field}}`)).join(" ");
}

export function readRoute(
  { build: { diagnostics }, specs }: Scope,
  node: Located<ToolSpec>,
  input: Contract,
): RoutePart[] | undefined {
  const written = node.get("cli");
  if (!written || contractNode(node, "input").isBroken) return undefined;
  const route = written.value
    .trim()
    .split(/\s+/)
    .map((word): RoutePart => (/^\{.+\}$/.test(word) ? { field: word.slice(1, -1) } : word));
  const fault = route.map((_, index) => partFault(route, index, input)).find(Boolean);
  if (fault) diagnostics.error(written, "bad-route", fault);
  return fault ? undefined : route.with(0, specs.prefix + (route[0] as string));
}

function partFault(route: readonly RoutePart[], index: number, input: Contract): string | undefined {
  const part = route[index]!;
  if (isWord(part)) {
    if (index === 0 && part === "mcp") return 'The built-in commands are under "mcp". Start with another word.';
    return /^[\p{L}\p{N}][\p{L}\p{N}_.:-]*$/u.test(part) ? undefined : `"${part}" is neither a word nor a {field}.`;
  }
  const { field } = part;
  const slot = fieldOf(input, field);
  const later = route.slice(index + 1);
  if (index === 0) return "A route starts with a word.";
  if (!slot) return `"${field}" is not an argument of this tool.${didYouMean(field, fieldNamesOf(input))}`;
  if (later.some((each) => !isWord(each) && each.field === field)) return `{${field}} is in the route twice.`;
  if (slot.shapes.some(isArray) && later.length > 0)
    return `{${field}} is a list, which takes all the words that remain. Put it last.`;
  const isNeeded = (each: RoutePart): boolean =>
    isWord(each) || shapesOf(input).every((shape) => shape.required.has(each.field));
  return !isNeeded(part) && later.some(isNeeded)
    ? `{${field}} is optional, so only optional fields may follow it.`
    : undefined;
}

/** A tool's name is a route too. Two clash if they have the same words in the same places, whatever fields follow. */
export function checkRoutes(tools: readonly Tool[], diagnostics: Diagnostics): void {
  const owners = new Map(tools.map((tool) => [tool.name, tool]));
  const shadowed = owners.get("mcp");
  if (shadowed)
    diagnostics.error(shadowed.at.key, "reserved-name", 'The built-in commands are under "mcp". Pick another name.');
  for (const tool of tools.filter(({ route }) => route !== undefined)) {
    const fixed = tool
      .route!.slice(0, tool.route!.findLastIndex(isWord) + 1)
      .map((part) => (isWord(part) ? part : "{}"))
      .join(" ");
    const other = owners.get(fixed) ?? tool;
    owners.set(fixed, other);
    if (other === tool) continue;
    const related = { at: other.name === fixed ? other.at.key : other.at.at("cli"), message: "The other is here." };
    diagnostics.error(tool.at.at("cli"), "clashing-routes", `The same words would also call "${other.name}".`, related);
  }
}
