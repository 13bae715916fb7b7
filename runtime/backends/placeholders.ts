import type { TextTemplate, ValueTemplate } from "../core/definition.js";
import { getOwn, type JsonObject } from "../core/json.js";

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
  return parts.includes(undefined)
    ? undefined
    : parts.map((part) => (typeof part === "string" ? part : JSON.stringify(part))).join("");
}

function valueOf(part: Exclude<TextTemplate[number], string>, { input, config }: Values): unknown {
  return "field" in part ? getOwn(input, part.field) : getOwn(config, part.setting);
}
