// Pieces of TypeScript. All text from a spec enters generated code through `literal`, `key` or `docComment`.
import path from "node:path";
import { escapeSeparators, isObject, toPosix } from "toolwright/internal/compiler";
import { CodeBlockWriter } from "ts-morph";
import { notice, type OutputFile } from "../output/files.js";

export type Writer = CodeBlockWriter;

const LINE_WIDTH = 100;

/** An expression that `literal` prints as it is. */
export class Raw {
  constructor(readonly code: string) {}
}

export function write(work: (writer: Writer) => unknown): string {
  const writer = new CodeBlockWriter({ indentNumberOfSpaces: 2, newLine: "\n" });
  work(writer);
  return writer.toString();
}

/** A generated file: its notice, its imports, then its parts with a blank line between them. */
export function codeFile(
  file: string,
  source: string | undefined,
  imports: readonly (string | false)[],
  parts: readonly string[],
): OutputFile {
  const text = write((writer) => {
    writer.writeLine(`// ${notice(source)}`);
    for (const line of imports) if (line) writer.writeLine(line);
    for (const part of parts) writer.blankLine().write(part);
    writer.newLineIfLastNot();
  });
  return { path: file, text };
}

export function braces(lines: readonly string[], [open, close] = "{}" as string): string {
  return [open, ...lines.map((line) => line.replace(/^(?=.)/gm, "  ")), close].join("\n");
}

/** Data as an expression: on one line if it is short, else a member a line. Undefined members are left out. */
export function literal(value: unknown): string {
  if (value instanceof Raw) return value.code;
  if (!Array.isArray(value) && !isObject(value)) return escapeSeparators(JSON.stringify(value));
  const members = Array.isArray(value)
    ? value.map(literal)
    : Object.entries(value).flatMap(([name, member]) =>
        member === undefined ? [] : `${name === "__proto__" ? '["__proto__"]' : key(name)}: ${literal(member)}`,
      );
  const line = members.join(", ");
  if (line.length <= LINE_WIDTH - 20 && !line.includes("\n"))
    return Array.isArray(value) ? `[${line}]` : line ? `{ ${line} }` : "{}";
  return braces(
    members.map((member) => `${member},`),
    Array.isArray(value) ? "[]" : "{}",
  );
}

export function key(name: string): string {
  return /^[A-Za-z_$][\w$]*$/.test(name) ? name : literal(name);
}

/** A JSDoc comment and its line end, or nothing. `tags` are written by the compiler, and `text` by a person. */
export function docComment(text: unknown, tags: readonly (string | false | undefined)[] = []): string {
  const prose = typeof text === "string" ? text.trim().replace(/(^|\s)@/g, "$1\\@") : "";
  const whole = [prose, ...tags].filter(Boolean).join("\n").replaceAll("*/", "*\\/");
  const lines = whole.split(/\r\n|[\n\r\u2028\u2029]/).map((line) => line.trimEnd());
  if (whole === "") return "";
  return lines.length === 1
    ? `/** ${lines[0]} */\n`
    : `/**\n${lines.map((line) => ` * ${line}`.trimEnd()).join("\n")}\n */\n`;
}

export function namedImport(names: Iterable<string>, from: string, kind = "import type"): string | false {
  const sorted = [...new Set(names)].toSorted();
  if (sorted.length === 0) return false;
  const line = sorted.join(", ");
  return `${kind} ${line.length <= LINE_WIDTH - 20 ? `{ ${line} }` : braces(sorted.map((name) => `${name},`))} from ${literal(from)};`;
}

/** How a file in `fromFolder` imports `file`. TypeScript names a module by what it compiles to. */
export function specifier(fromFolder: string, file: string): string {
  const relative = toPosix(path.relative(fromFolder, file)).replace(/\.([cm]?)tsx?$/, ".$1js");
  return relative.startsWith("../") || path.isAbsolute(relative) ? relative : `./${relative}`;
}

export const RUNTIME_TYPES = 'import type * as toolwright from "toolwright/internal/server";';
