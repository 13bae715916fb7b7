// What may come next on a line, for the REPL and for shells.
import { choicesOf } from "../../core/pipeline/completion.js";
import { CLIENT_NAMES } from "../../system/clients.js";
import { fieldFor, flagOf, isSwitch, listShape, SHELL_SWITCHES } from "./arguments.js";
import { type Commands, type Field, leadsTo, routesOf } from "./commands.js";

export const SHELLS = ["bash", "zsh", "fish"];
export const MCP_COMMANDS = ["serve", "bridge", "read", "prompt", "install", "uninstall", "completion"];

/** `before` are the whole words before the one that is being typed. */
export function candidates(commands: Commands, before: readonly string[], typed: string): string[] {
  const all = before[0] === "mcp" ? afterMcp(commands, before.slice(1)) : afterWords(commands, before, typed);
  return [...new Set(all)].filter((word) => word.startsWith(typed)).toSorted();
}

function afterMcp({ catalog }: Commands, [action, ...rest]: readonly string[]): readonly string[] {
  if (action === undefined) return MCP_COMMANDS;
  if (rest.length > 0) return [];
  if (action === "read") return catalog.resources.map(({ uri }) => uri.replace(/\{.*/, ""));
  if (action === "prompt") return catalog.prompts.map(({ name }) => name);
  return action === "completion" ? SHELLS : action.endsWith("install") ? CLIENT_NAMES : [];
}

function afterWords(commands: Commands, before: readonly string[], typed: string): string[] {
  const routes = commands.served.flatMap(routesOf).filter((route) => leadsTo(before, route));
  const words = routes.map((route) => route[before.length]).filter((part) => typeof part === "string");
  const match = commands.find(before);
  if (!match) return before.length === 0 ? [...words, "mcp"] : words;
  const { fields } = match.command;
  const [flag = ""] = typed.split("=");
  if (typed.includes("=")) return valuesOf(fieldFor(fields, flag)).map((value) => `${flag}=${value}`);
  const waiting = fieldFor(fields, before.at(-1)!);
  if (waiting && !isSwitch(waiting)) return valuesOf(waiting);
  const slot = match.route[before.length];
  const positional =
    typeof slot === "object" ? [...words, ...valuesOf(fields.find((field) => field.name === slot.field))] : words;
  if (positional.length > 0 && !typed.startsWith("-")) return positional;
  const unused = fields.filter((field) => listShape(field.slot) || !before.includes(flagOf(field)));
  const negations = unused.filter(isSwitch).map((field) => `--no-${flagOf(field).slice(2)}`);
  return [...unused.map(flagOf), ...negations, ...[...SHELL_SWITCHES, "input"].map((name) => `--${name}`)];
}

function valuesOf(field: Field | undefined): string[] {
  return field ? choicesOf(listShape(field.slot)?.element(0) ?? field.slot) : [];
}
