// Values as text, in the styles of RFC 6570 and OpenAPI.
import { ToolError } from "../../contract/errors.js";
import { isObject } from "../../contract/json.js";
import { writeJson } from "../../contract/numerals.js";
import { asText, isAbsent, MOST_REPEATED } from "../../contract/placeholders.js";
import type { Style, Styled } from "./plan.js";

export type Escape = (text: string) => string;
export type Pair = [name: string, text: string];

const DELIMITERS: Partial<Record<Style, string>> = { spaceDelimited: " ", pipeDelimited: "|", tabDelimited: "\t" };

/** Half a surrogate pair, which JSON may hold, would make `encodeURIComponent` throw. */
export const escapeForUrl: Escape = (text) => encodeURIComponent(Buffer.from(text).toString());

/** RFC 6570's reserved expansion, but for `#`, `&`, `+` and brackets, which a query would read as something else. */
export const escapeKeepingReserved: Escape = (text) =>
  escapeForUrl(text).replace(/%(24|2C|2F|3A|3B|3D|3F|40|25(?=[\dA-Fa-f]{2}))/g, decodeURIComponent);

/** For a query, a form or cookies. */
export function asPairs(name: string, value: unknown, styled: Styled, escape: Escape, escapeName = escape): Pair[] {
  let size = 0;
  return pairsOf(name, value, styled, escape, (key) => {
    size += key.length;
    if (size <= MOST_REPEATED) return escapeName(key);
    const problem = `would repeat more than ${MOST_REPEATED >> 20} MiB of names, one for each item.`;
    throw new ToolError(`The value of "${name}" ${problem}`, { code: "invalid-arguments" });
  });
}

function pairsOf(
  name: string,
  value: unknown,
  { style = "form", explode }: Styled,
  escape: Escape,
  escapeName: Escape,
): Pair[] {
  if (isAbsent(value)) return [];
  if (style === "json") return [[escapeName(name), escape(writeJson(value))]];
  if (typeof value !== "object") return [[escapeName(name), escape(asText(value))]];
  if (style === "deepObject") {
    return Object.entries(value).flatMap(([key, member]) => {
      const step = Array.isArray(value) && typeof member !== "object" ? "" : key;
      return pairsOf(`${name}[${step}]`, member, { style }, escape, escapeName);
    });
  }
  if (!(explode ?? style === "form")) {
    const items = itemsOf(value, escape);
    return items.length === 0 ? [] : [[escapeName(name), items.join(delimiterOf(style, escape))]];
  }
  const named: [string, unknown][] = Array.isArray(value)
    ? value.map((item) => [name, item])
    : Object.entries(value).flatMap(([key, member]) => [member].flat().map((item): [string, unknown] => [key, item]));
  return named.filter(([, item]) => !isAbsent(item)).map(([key, item]) => [escapeName(key), escape(asText(item))]);
}

/** For a path or a header. */
export function asSingle(name: string, value: unknown, { style = "simple", explode }: Styled, escape: Escape): string {
  if (style === "json") return escape(writeJson(value));
  if (style === "matrix") {
    const pairs = asPairs(name, value, { explode: explode ?? false }, escape);
    return pairs.map(([key, text]) => (text === "" ? `;${key}` : `;${key}=${text}`)).join("");
  }
  const items =
    explode && isObject(value)
      ? asPairs(name, value, {}, escape).map((pair) => pair.join("="))
      : itemsOf(value, escape);
  return style === "label" ? `.${items.join(explode ? "." : ",")}` : items.join(delimiterOf(style, escape));
}

function itemsOf(value: unknown, escape: Escape): string[] {
  const items = isObject(value) ? Object.entries(value).filter(([, member]) => !isAbsent(member)) : [value];
  return items.flat().flatMap((item) => (isAbsent(item) ? [] : escape(asText(item))));
}

function delimiterOf(style: Style, escape: Escape): string {
  return DELIMITERS[style] ? escape(DELIMITERS[style]) : ",";
}
