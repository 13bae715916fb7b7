import path from "node:path";
import type { TextTemplate, WorkerText } from "../contract/definition.js";
import { isObject, preview } from "../contract/json.js";
import { fillText, isFromCaller, refuseValue, type Values } from "../contract/placeholders.js";

/** A launch names settings and the caller, and no argument. */
export type LaunchValues = Omit<Values, "input">;

/** One element of a command, or a variable or header. Undefined if it names a setting that has no value. */
function fillLaunchText(text: WorkerText, folder: string, values: LaunchValues): string | undefined {
  if (typeof text === "string") return text;
  if ("file" in text) return path.join(folder, text.file);
  const filled = fillText(text, { ...values, input: {} });
  if (text.some(isFromCaller) && /[\0\r\n]/.test(filled ?? ""))
    refuseValue(text, "holds a line break or a NUL character.");
  return filled;
}

export function fillLaunchList(texts: readonly WorkerText[], folder: string, values: LaunchValues): string[] {
  return texts.flatMap((text) => {
    const word = fillLaunchText(text, folder, values);
    if (isTemplate(text) && isFromCaller(text[0]!) && word?.startsWith("-"))
      refuseValue(text, `would give the program ${preview(word)}, which it would read as an option.`);
    return word ?? [];
  });
}

export function fillLaunchMap(
  texts: Readonly<Record<string, WorkerText>> | undefined,
  values: LaunchValues,
): Record<string, string> {
  const filled = Object.entries(texts ?? {}).map(([name, text]) => [name, fillLaunchText(text, "", values)]);
  return Object.fromEntries(filled.filter(([, value]) => value !== undefined));
}

/** The files beside its spec that a command line names. */
export function filesOf(words: readonly unknown[] = [], folder: string): string[] {
  return words.flatMap((word) => (isObject(word) && typeof word.file === "string" ? path.join(folder, word.file) : []));
}

/** The script of a fixed command line such as `node /srv/index.js`. */
export function scriptOf([, first]: readonly unknown[]): string[] {
  return typeof first === "string" && /^\/.*\.([cm]?[jt]s|py|rb|pl|sh|lisp|jar)$/.test(first) ? [first] : [];
}

/** What a launch takes from its caller, as one text. It is empty if the launch is the same for all. */
export function identityIn(texts: readonly (WorkerText | undefined)[], values?: LaunchValues): string {
  const parts = texts.flatMap((text) => (isTemplate(text) ? text.filter(isFromCaller) : []));
  return parts.map((part) => JSON.stringify(values ? fillLaunchText([part], "", values) : part)).join();
}

function isTemplate(text: WorkerText | undefined): text is TextTemplate {
  return Array.isArray(text);
}
