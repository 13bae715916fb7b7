// Pieces of TypeScript. All text from a spec enters generated code through `literal`, `key` or `docComment`.
import path from "node:path";
import { escapeSeparators, toPosix } from "toolwright/internal/compiler";
import { notice, type OutputFile } from "../shared/files.js";

const LINE_WIDTH = 100;

/** An expression that `literal` prints as it is. */
export class Raw {
  constructor(readonly code: string) {}
}

export function codeFile(file: string, ...contents: Parameters<typeof codeText>): OutputFile {
  return { path: file, text: codeText(...contents) };
}

/** A generated module: its notice, its imports, then its parts with a blank line between them. */
export function codeText(
  source: string | undefined,
  imports: readonly (string | false)[],
  parts: readonly string[],
): string {
  const head = [`// ${notice(source)}`, ...imports.filter(Boolean)].join("\n");
  return `${[head, ...parts].join("\n\n")}\n`;
}

export function braces(lines: readonly string[], [open, close] = "{}" as string): string {
  if (lines.length === 0) return `${open}\n${close}`;
  return `${open}${`\n${lines.join("\n")}`.replace(/\n(?=.)/g, "\n  ")}\n${close}`;
}

/** Data as an expression: on one line if it is short, else a member a line. Undefined members are left out. */
export function literal(value: unknown): string {
  return indentedLiteral(value, "\n");
}

/** `lineStart` is a line end and the indentation after it. */
function indentedLiteral(value: unknown, lineStart: string): string {
  if (typeof value !== "object" || value === null) return escapeSeparators(JSON.stringify(value));
  if (value instanceof Raw) return value.code.replace(/\n(?=.)/g, lineStart);
  const inner = `${lineStart}  `;
  const isList = Array.isArray(value);
  const members: string[] = [];
  let width = -", ".length;
  for (const [name, member] of Object.entries(value)) {
    if (member === undefined) continue;
    const label = isList ? "" : `${name === "__proto__" ? '["__proto__"]' : key(name)}: `;
    members.push(label + indentedLiteral(member, inner));
    width += members.at(-1)!.length + ", ".length;
  }
  const line = width <= LINE_WIDTH - 20 ? members.join(", ") : undefined;
  if (line !== undefined && !line.includes("\n")) return isList ? `[${line}]` : line ? `{ ${line} }` : "{}";
  const body = `${inner}${members.join(`,${inner}`)},${lineStart}`;
  return isList ? `[${body}]` : `{${body}}`;
}

export function key(name: string): string {
  return /^[A-Za-z_$][\w$]*$/.test(name) ? name : literal(name);
}

/** A JSDoc comment and its line end, or nothing. `tags` are written by the compiler, and `text` by a person. */
export function docComment(text: unknown, tags: readonly (string | false | undefined)[] = []): string {
  const prose = typeof text === "string" ? text.trim().replace(/(^|\s)@/g, "$1\\@") : "";
  const whole = [prose, ...tags].filter(Boolean).join("\n").replaceAll("*/", "*\\/");
  if (whole === "") return "";
  const lines = whole.split(/\r\n|[\n\r\u2028\u2029]/).map((line) => line.trimEnd());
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
