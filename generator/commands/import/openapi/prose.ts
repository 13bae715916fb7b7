// A description's text, which is Markdown with any HTML, as a model reads it best.
import { decodeHTMLStrict } from "entities/decode";
import { textOf } from "./document.js";

const CODE = /(```[^]*?```|`[^`\n]*`)/;
const TAG = /<(\/?)([a-z][a-z\d]*)(\s[^<>]*|\/)?>/gi;
/** These need no end tag. Any other counts only with one, since `<name>` is as often a blank to fill in. */
const UNCLOSED = /^(p|br|hr|li|img)$/;
const BLOCK = /^(p|div|ul|ol|dl|table|pre|blockquote|details|summary|section|h[1-6r])$/;
const INLINE = /^(a|b|i|u|em|strong|span|small|sup|sub|abbr|font|img|thead|tbody|li|tr|td|th|dt|dd)$/;
const OPENINGS = new Map(Object.entries({ li: "\n- ", tr: "\n", dt: "\n", dd: ": ", td: " | ", th: " | " }));

export function proseOf(written: unknown): string | undefined {
  const text = textOf(written)?.replaceAll("\r\n", "\n");
  if (text === undefined || !/[<&]/.test(text)) return text;
  const closed = new Set(Array.from(text.matchAll(/<\/([a-z\d]+)>/gi), ([, name]) => name!.toLowerCase()));
  let address: string | undefined;
  const replace = (whole: string, end: string, tagName: string, attributes = ""): string => {
    const name = tagName.toLowerCase();
    if (!closed.has(name) && !UNCLOSED.test(name)) return whole;
    if (name === "br") return "\0\n";
    if (/^(code|tt|kbd)$/.test(name)) return "`";
    if (BLOCK.test(name)) return "\0\n\n";
    if (name === "a" && end) return address ? ` (${address})` : "";
    if (name === "a") address = /\bhref\s*=\s*["']?(https?:[^"'\s]+)/i.exec(attributes)?.[1];
    if (!INLINE.test(name)) return whole;
    return end ? "" : (OPENINGS.get(name)?.replace("\n", "\0\n") ?? "");
  };
  const plain = text
    .split(CODE)
    .map((piece, index) => (index % 2 ? piece : decodeHTMLStrict(piece.replace(TAG, replace))));
  return joinLines(plain.join("").split("\0")) || undefined;
}

/** Each piece but the first starts with the line breaks that a tag stands for. The source's own, around it, give way. */
function joinLines([first = "", ...pieces]: readonly string[]): string {
  const parts = [first.trim()];
  let gap = "";
  for (const piece of pieces) {
    gap = piece.startsWith("\n\n") ? "\n\n" : gap || "\n";
    if (piece.trim() === "") continue;
    parts.push(gap, piece.trim());
    gap = "";
  }
  return parts.join("").trim();
}

export function asSentence(text: string): string {
  return /[\p{L}\d)`]$/u.test(text) && !/(:\/\/\S*|```)$/.test(text) ? `${text}.` : text;
}

/** Some text that may lack its full stop, and remarks after it. */
export function withRemarks(own: string | undefined, ...given: (string | false | undefined)[]): string | undefined {
  const remarks = given.filter(Boolean);
  return [own && remarks.length > 0 ? asSentence(own) : own, ...remarks].filter(Boolean).join(" ") || undefined;
}
