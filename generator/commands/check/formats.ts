import path from "node:path";
import { counted, toPosix } from "toolwright/internal/compiler";
import type { Cost } from "../../lint/costs.js";
import type { Diagnostic, Place } from "../../spec/diagnostics.js";
import { printable } from "../report.js";

export function diagnosticsJson(diagnostics: readonly Diagnostic[], costs?: readonly Cost[]): string {
  const withoutSource = (key: string, value: unknown): unknown => (key === "source" ? undefined : value);
  return `${JSON.stringify({ diagnostics, costs }, withoutSource, 2)}\n`;
}

/** A workflow command, which GitHub shows at that line of a pull request. `folder` leads from the checkout to the project. */
export function githubAnnotation(diagnostic: Diagnostic, folder: string): string {
  const { severity, code, message, related, line, column, length } = diagnostic;
  const fileOf = ({ file }: Place): string => toPosix(path.join(folder, file));
  const escaped = (text: string, special: RegExp): string => printable(text.replace(special, encodeURIComponent));
  const place = { file: fileOf(diagnostic), line, col: column, endColumn: column + length - 1, title: code };
  const properties = Object.entries(place).map(([name, value]) => `${name}=${escaped(String(value), /[%\r\n:,]/g)}`);
  const note = related ? `\n${fileOf(related)}:${related.line}: ${related.message}` : "";
  return `::${severity} ${properties.join(",")}::${escaped(message + note, /[%\r\n]/g)}`;
}

export function costLines(costs: readonly Cost[]): string[] {
  const rows = costs.map(({ group, tools, tokens }) => [
    group ?? "(always on)",
    counted(tools, "tool"),
    String(tokens),
  ]);
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]!.length));
  return costs.map(({ enabled, budget }, index) => {
    const [name, tools, tokens] = rows[index]!;
    const notes = `${budget === undefined ? "" : ` of ${budget}`}${enabled ? "" : ", off by default"}`;
    return `  ${name!.padEnd(width(0))}  ${tools!.padStart(width(1))}  about ${tokens!.padStart(width(2))} tokens${notes}`;
  });
}
