import type { TextTemplate, ValueTemplate } from "./definition.js";
import { ToolError } from "./errors.js";
import { getOwn, type JsonObject } from "./json.js";

export type Placeholder = Exclude<TextTemplate[number], string>;

/** A text that is repeated for each item of an array can grow far past the size of the message that brought it. */
export const MOST_REPEATED = 16 * 1024 * 1024;

export interface Values {
  input: JsonObject;
  config: JsonObject;
}

/** A lone placeholder keeps its value's type. Whatever names an absent value is absent too. */
export function fillValue(template: ValueTemplate, values: Values): unknown {
  if ("value" in template) return template.value;
  if ("items" in template)
    return template.items.map((item) => fillValue(item, values)).filter((item) => item !== undefined);
  if ("members" in template) {
    const members = template.members.map(([name, member]) => [name, fillValue(member, values)]);
    return Object.fromEntries(members.filter(([, member]) => member !== undefined));
  }
  const [only, ...others] = template.text;
  return typeof only === "object" && others.length === 0 ? valueOf(only, values) : fillText(template.text, values);
}

export function fillText(template: TextTemplate, values: Values): string | undefined {
  const parts = template.map((part) => (typeof part === "string" ? part : valueOf(part, values)));
  return parts.some(isAbsent) ? undefined : parts.map(asText).join("");
}

export function valueOf(part: Placeholder, { input, config }: Values): unknown {
  return "field" in part ? getOwn(input, part.field) : getOwn(config, part.setting);
}

/** Text has no way to say null. */
export function isAbsent(value: unknown): value is undefined | null {
  return value === undefined || value === null;
}

export function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** Refuses the value that a template was filled with, and names where it came from. */
export function refuseValue(template: TextTemplate, problem: string): never {
  const placeholders = template.filter((part) => typeof part !== "string");
  const fields = placeholders.flatMap((part) => ("field" in part ? `"${part.field}"` : []));
  if (fields.length > 0)
    throw new ToolError(`The argument ${fields.join(" or ")} ${problem}`, { code: "invalid-arguments" });
  const settings = placeholders.flatMap((part) => ("setting" in part ? `"${part.setting}"` : []));
  throw new ToolError(`The setting ${settings.join(" or ")} ${problem}`, { code: "bad-setting" });
}
