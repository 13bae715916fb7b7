// Text and values for ts-morph's printer, which escapes neither names nor comments. All text from a spec enters
// generated code through `quote`, `key`, `literal` or `docsOf`.
import path from "node:path";
import { escapeSeparators, toPosix } from "toolwright/internal/compiler";
import type { CodeBlockWriter, WriterFunction } from "ts-morph";
import { loadTsMorph } from "../typescript/library.js";

const LONGEST_LIST = 80;

/** An expression or a type, as a structure takes it. */
export type Source = string | WriterFunction;

/** An expression that `literal` prints as it is. */
export class Raw {
  constructor(readonly code: Source) {}
}

export function write(writer: CodeBlockWriter, source: Source): void {
  if (typeof source === "string") writer.write(source);
  else source(writer);
}

/** ts-morph indents all lines of a type or a value but the first, which would indent a block twice. */
export function withoutHangingIndent(writer: CodeBlockWriter): void {
  writer.hangingIndent = (action) => {
    action();
    return writer;
  };
}

export function textOf(source: Source): string {
  if (typeof source === "string") return source;
  const writer = new (loadTsMorph().CodeBlockWriter)({ indentNumberOfSpaces: 2 });
  source(writer);
  return writer.toString();
}

/** Code around other code. */
export function code(texts: TemplateStringsArray, ...parts: readonly Source[]): Source {
  const all = texts.flatMap((text, index) => [text, parts[index] ?? ""]).filter((part) => part !== "");
  if (all.every((part) => typeof part === "string")) return all.join("");
  return (writer) => all.forEach((part) => write(writer, part));
}

/** An item a line, each with its comma, so that one more changes no other line. */
export function list(open: string, items: readonly Source[], close: string, lastComma = ","): WriterFunction {
  return (writer) => {
    writer.write(open).indent(() => {
      for (const [index, item] of items.entries()) {
        write(writer, item);
        writer.write(index < items.length - 1 ? "," : lastComma).newLine();
      }
    });
    writer.write(close);
  };
}

/** The writer takes `\\"` for an escaped quote, and would then read the next string as code. */
export function quote(text: string): string {
  const json = escapeSeparators(JSON.stringify(text));
  return text.endsWith("\\") ? `${json.slice(0, -3)}\\u005c"` : json;
}

export function key(name: string): string {
  return /^[A-Za-z_$][\w$]*$/.test(name) ? name : quote(name);
}

/** Data as an expression: on one line if it is short, else a member a line. Undefined members are left out. */
export function literal(value: unknown): Source {
  if (typeof value === "string") return quote(value);
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (value instanceof Raw) return value.code;
  if (!Array.isArray(value)) return objectLiteral(Object.entries(value));
  const items = value.filter((item) => item !== undefined).map(literal);
  return isShort(items) ? `[${items.join(", ")}]` : list("[", items, "]");
}

/** `base` is spread before the members. */
export function objectLiteral(entries: readonly [string, unknown][], base?: string): Source {
  const members: Source[] = base ? [`...${base}`] : [];
  for (const [name, member] of entries) {
    if (member === undefined) continue;
    // In a literal, a plain `__proto__` sets the prototype.
    const label = `${name === "__proto__" ? '["__proto__"]' : key(name)}: `;
    const source = literal(member);
    members.push(typeof source === "string" ? label + source : (writer) => source(writer.write(label)));
  }
  if (members.length === 0) return "{}";
  return isShort(members) ? `{ ${members.join(", ")} }` : list("{", members, "}");
}

export function isShort(items: Source[]): items is string[] {
  const widthOf = (item: Source): number => (typeof item === "string" ? item.length + ", ".length : Infinity);
  return items.reduce((width, item) => width + widthOf(item), -", ".length) <= LONGEST_LIST;
}

/** A structure's `docs`. `tags` are written by the compiler, and `text` by a person. */
export function docsOf(text: unknown, tags: readonly (string | false | undefined)[] = []): string[] {
  const prose = typeof text === "string" ? text.trim().replace(/(^|\s)@/g, "$1\\@") : "";
  const whole = [prose, ...tags].filter(Boolean).join("\n").replaceAll("*/", "*\\/");
  const lines = whole.split(/\r\n|[\n\r\u2028\u2029]/).map((line) => line.trimEnd());
  return whole === "" ? [] : [lines.join("\n")];
}

/** How a file in `fromFolder` imports `file`. TypeScript names a module by what it compiles to. */
export function specifier(fromFolder: string, file: string): string {
  const relative = toPosix(path.relative(fromFolder, file)).replace(/\.([cm]?)tsx?$/, ".$1js");
  return relative.startsWith("../") || path.isAbsolute(relative) ? relative : `./${relative}`;
}
