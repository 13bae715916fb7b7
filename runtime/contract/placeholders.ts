import type { Placeholder, TextTemplate, ValueTemplate } from "./definition.js";
import { ToolError } from "./errors.js";
import { getOwn, isObject, type JsonObject } from "./json.js";
import { writeJson } from "./numerals.js";

import { ANONYMOUS, claimOf, type Principal } from "./principal.js";

export type { Placeholder };

/** A text that is repeated for each item of an array can grow far past the size of the message that brought it. */
export const MOST_REPEATED = 16 * 1024 * 1024;

export interface Values {
  input: JsonObject;
  config: JsonObject;
  principal?: Principal;
  /** While a text is repeated for an array, the item that stands in its place, by `nameOf`. */
  items?: Readonly<Record<string, unknown>>;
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

/** What comes from the caller stays one segment or value of the URL. */
export function fillUrl(template: TextTemplate, values: Values): string | undefined {
  const escaped = template.map((part) => {
    if (!isFromCaller(part)) return part;
    const text = Buffer.from(asText(valueOf(part, values))).toString();
    return /^\.{1,2}$/.test(text) ? refuseValue([part], "would lead to another path.") : encodeURIComponent(text);
  });
  return fillText(escaped, values);
}

export function valueOf(part: Placeholder, { input, config, principal = ANONYMOUS, items }: Values): unknown {
  const item = items && getOwn(items, nameOf(part));
  if (item !== undefined) return item;
  if ("principal" in part) return identityOf(principal, part.principal);
  return "field" in part ? getOwn(input, part.field) : getOwn(config, part.setting);
}

/** As a spec writes it. */
export function nameOf(part: Placeholder): string {
  return "field" in part ? part.field : "setting" in part ? `config.${part.setting}` : `principal.${part.principal}`;
}

/** Whether the caller chooses its value, so that it needs an argument's guards. */
export function isFromCaller(part: TextTemplate[number]): part is Exclude<Placeholder, { setting: string }> {
  return typeof part === "object" && !("setting" in part);
}

/** An absent argument drops what names it. To drop a caller's tenant so would show it everyone's data. */
function identityOf(principal: Principal, name: string): unknown {
  if (principal.id === ANONYMOUS.id) {
    const remedy = "On HTTP it comes from --auth-issuer or server.authenticate, and elsewhere from --principal.";
    throw new ToolError(`This call needs to know who is calling, and the caller has no identity. ${remedy}`, {
      code: "no-identity",
    });
  }
  const claim = name.slice("claims.".length);
  const value = name === "id" ? principal.id : claimOf(principal, claim);
  const hasValue = (each: unknown): boolean =>
    Array.isArray(each)
      ? each.length > 0 && each.every(hasValue)
      : !isAbsent(each) && each !== "" && !(isObject(each) && Object.keys(each).length === 0);
  if (hasValue(value)) return value;
  throw new ToolError(`This call needs the caller's claim "${claim}", which is absent or empty.`, {
    code: "no-identity",
  });
}

/** Text has no way to say null. */
export function isAbsent(value: unknown): value is undefined | null {
  return value === undefined || value === null;
}

export function asText(value: unknown): string {
  return typeof value === "string" ? value : writeJson(value);
}

/** Refuses the value that a template was filled with, and names where it came from. */
export function refuseValue(template: TextTemplate, problem: string): never {
  const placeholders = template.filter((part) => typeof part !== "string");
  const fields = placeholders.flatMap((part) => ("field" in part ? `"${part.field}"` : []));
  if (fields.length > 0)
    throw new ToolError(`The argument ${fields.join(" or ")} ${problem}`, { code: "invalid-arguments" });
  const identity = placeholders.filter((part) => "principal" in part).map(nameOf);
  if (identity.length > 0)
    throw new ToolError(`The caller's {${identity.join("} or {")}} ${problem}`, { code: "no-identity" });
  const settings = placeholders.flatMap((part) => ("setting" in part ? `"${part.setting}"` : []));
  throw new ToolError(`The setting ${settings.join(" or ")} ${problem}`, { code: "bad-setting" });
}
