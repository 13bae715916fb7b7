import type { Diagnostic, Place } from "../spec/diagnostics.js";

/** The part of a long line that is shown. */
const WINDOW = 160;

export function formatDiagnostic(diagnostic: Diagnostic): string {
  const { severity, code, message, related } = diagnostic;
  return (
    formatPlace(diagnostic, `${severity} ${code}: ${message}`) +
    (related ? formatPlace(related, `note: ${related.message}`) : "")
  );
}

function formatPlace({ file, line, column, length, source }: Place, text: string): string {
  const heading = printable(`${file}:${line}:${column}: ${text}`);
  if (source === undefined) return `${heading}\n`;
  const start = column > WINDOW - 20 ? column - WINDOW / 2 : 0;
  const shown = printable(source.slice(start, start + WINDOW));
  const caret =
    " ".repeat(column - 1 - start) + "^".repeat(Math.max(1, Math.min(length, start + shown.length - column + 1)));
  return `${heading}\n ${line} | ${shown}\n ${" ".repeat(String(line).length)} | ${caret}\n`;
}

/** A spec's text must not steer the terminal. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, " ");
}
