import type { RoutePart } from "../../contract/definition.js";
import { limitsOf, typeName } from "../../contract/schema/in-words.js";
import { type Row, sections } from "../help.js";
import { flagOf, isSwitch, listShape } from "./arguments.js";
import type { Command, Field } from "./commands.js";
import { commandLine } from "../../contract/quoting.js";

function usageOf({ name, route, fields }: Command): string {
  const show = (part: RoutePart): string => {
    if (typeof part === "string") return part;
    const field = fields.find((each) => each.name === part.field)!;
    const word = part.field.toUpperCase() + (listShape(field.slot) ? "..." : "");
    return field.isRequired ? word : `[${word}]`;
  };
  return route?.map(show).join(" ") ?? name;
}

export function commandRows(commands: readonly Command[]): Row[] {
  const rows = commands.map(
    (command): Row => [usageOf(command), `${command.summary} [${command.tool.hints.join(", ")}]`],
  );
  return rows.toSorted(([a], [b]) => (a < b ? -1 : 1));
}

export function fieldRows(fields: readonly Field[]): Row[] {
  return fields.map((field) => {
    const { slot } = field;
    const list = listShape(slot);
    const type = typeName(list ? list.element(0) : slot)
      .replaceAll(" | ", "|")
      .replaceAll('"', "");
    const notes = [
      field.isRequired && "required",
      list && "may be repeated",
      slot.default !== undefined && `default ${JSON.stringify(slot.default)}`,
      ...limitsOf(slot),
    ].filter(Boolean);
    const description =
      slot.shapes.map((shape) => shape.keyword("description")).find((each) => typeof each === "string") ?? "";
    const term = isSwitch(field)
      ? `--[no-]${flagOf(field).slice(2)}`
      : `${flagOf(field)} <${type === "object" ? "JSON" : type}>`;
    return [term, `${description}${notes.length > 0 ? ` (${notes.join("; ")})` : ""}`];
  });
}

/** `program` is what the person types before the command. */
export function commandHelp(command: Command, program: string): string {
  const { tool, route, fields } = command;
  const usages = [usageOf(command), ...(route ? [command.name] : [])].map(
    (usage): Row => [`${program}${usage} [flags]`, ""],
  );
  const shared: Row[] = [
    ["--input FILE|-", "All arguments at once, as JSON"],
    ["--json, --yaml", "Print the result for programs"],
    ...(tool.hints.includes("destructive") ? [["--yes", "Do not ask first"] as const] : []),
  ];
  const examples = (command.examples ?? []).map((input): Row => [program + commandLine(command.name, input), ""]);
  return sections(`${command.description.trim()}\n\nHints: ${tool.hints.join(", ")}`, [
    ["Usage", usages],
    ["Arguments", fieldRows(fields)],
    ["Flags", shared],
    ["Examples", examples],
  ]);
}
