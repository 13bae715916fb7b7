import path from "node:path";
import type { WorkerText } from "../contract/definition.js";
import type { JsonObject } from "../contract/json.js";
import { fillText } from "../contract/placeholders.js";

/** One element of a command, or a variable or header. Undefined if it names a setting that has no value. */
export function fillLaunchText(text: WorkerText, folder: string, config: JsonObject): string | undefined {
  if (typeof text === "string") return text;
  return "file" in text ? path.join(folder, text.file) : fillText(text, { input: {}, config });
}

export function fillLaunchList(texts: readonly WorkerText[], folder: string, config: JsonObject): string[] {
  return texts.flatMap((text) => fillLaunchText(text, folder, config) ?? []);
}

export function fillLaunchMap(
  texts: Readonly<Record<string, WorkerText>> | undefined,
  config: JsonObject,
): Record<string, string> {
  const filled = Object.entries(texts ?? {}).map(([name, text]) => [name, fillLaunchText(text, "", config)]);
  return Object.fromEntries(filled.filter(([, value]) => value !== undefined));
}
