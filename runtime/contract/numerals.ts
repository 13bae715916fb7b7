// An integer that a double would change travels as a string of its digits, which no code can round. Its holder is
// marked, so that it is a number again when it leaves. Where a copy loses the mark, the digits still arrive.

import { quoteNumbers } from "./numbers.js";

/** The keys whose strings are numbers. All that hold the holder have it too, so that one look at the root tells. */
export const NUMERALS = Symbol.for("toolwright.numerals");

/** In the `_meta` of a request that another program has parsed, and in which it may have rounded an integer. */
export const ROUNDED_META = "toolwright/rounded";

type JsonObject = Record<string, unknown>;
type Marked = { [NUMERALS]?: ReadonlySet<string> };

/** A caller cannot know it, so no text is taken for a number. It is made late, as web runtimes demand. */
let tag: string | undefined;
const tagged = (digits: string | bigint): string => `${(tag ??= `${crypto.randomUUID()}:`)}${digits}`;

export function isBigInteger(text: unknown): text is string {
  return (
    typeof text === "string" && text.length > 15 && /^-?[1-9]\d{15,307}$/.test(text) && String(Number(text)) !== text
  );
}

export function hasNumerals(value: unknown): boolean {
  return typeof value === "object" && value !== null && NUMERALS in value;
}

export function isNumeral(holder: object, key: string): boolean {
  return (holder as Marked)[NUMERALS]?.has(key) === true && isBigInteger((holder as JsonObject)[key]);
}

/** Gives a copy the marks of its original. */
export function markedLike<Copy extends object>(original: unknown, copy: Copy): Copy {
  return hasNumerals(original) ? Object.assign(copy, { [NUMERALS]: (original as Marked)[NUMERALS] }) : copy;
}

function quoteBigIntegers(json: string, write: (digits: string) => string): string {
  if (!/(^|[:,[\s])-?\d{16}/.test(json)) return json;
  return quoteNumbers(json, (numeral) => {
    const digits = numeral.replace(/\.0+$/, "");
    return isBigInteger(digits) ? write(digits) : undefined;
  });
}

/** JSON text in which each big integer is a plain string. */
export function withBigIntegersQuoted(json: string): string {
  return quoteBigIntegers(json, String);
}

/** As `JSON.parse`, with marks. */
export function readJson(json: string): unknown {
  const value: unknown = JSON.parse(json);
  const quoted = /\d{16}/.test(json) ? quoteBigIntegers(json, tagged) : json;
  if (quoted === json) return value;
  const root = [JSON.parse(quoted)];
  mark(root);
  return root[0];
}

function mark(holder: object): boolean {
  let keys: Set<string> | undefined;
  for (const [key, member] of Object.entries(holder) as [string, unknown][]) {
    if (typeof member === "string" && member.startsWith(tag!)) {
      (holder as JsonObject)[key] = member.slice(tag!.length);
      (keys ??= new Set()).add(key);
    } else if (typeof member === "object" && member !== null && mark(member)) keys ??= new Set();
  }
  if (keys) (holder as Marked)[NUMERALS] = keys;
  return keys !== undefined;
}

/** As `JSON.stringify`, with marked digits and each `bigint` as a number. `inner` is a part that may have marks. */
export function writeJson(value: unknown, inner?: unknown): string {
  try {
    if (!hasNumerals(value) && !hasNumerals(inner)) return JSON.stringify(value);
  } catch {
    // A replacer is slow, and a bigint is rare.
  }
  return untagged(taggedJson(value));
}

/** For a library that writes the JSON itself. `untagged` makes numbers of them in its text. */
export function taggedJson(value: unknown): string {
  return JSON.stringify(value, function (this: object, key, member: unknown) {
    return typeof member === "bigint" || isNumeral(this, key) ? tagged(member as string) : member;
  });
}

export function untagged(json: string): string {
  return tag && json.includes(tag) ? json.replace(new RegExp(`"${tag}(-?\\d+)"`, "g"), "$1") : json;
}
