// Values of a config, which may be of any type.
import { ToolError } from "toolwright/runtime";

export type Entry = Record<string, unknown>;

/** YAML has many spellings of each, and its values come here as text. */
export const saysYes = (value: unknown): boolean => /^(true|yes|on|1)$/i.test(asText(value));
export const saysNo = (value: unknown): boolean => /^(false|no|off|0)$/i.test(asText(value));

export function mapOf(value: unknown): Entry {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Entry) : {};
}

export function asText(value: unknown): string {
  return ["string", "number", "bigint", "boolean"].includes(typeof value) ? String(value) : "";
}

/** A name that stands alone counts as a list of one, since ignoring it would leave something switched on. */
export function namesIn(value: unknown): string[] {
  return [value].flat().map(asText).filter(Boolean);
}

export function badConfig(message: string): ToolError {
  return new ToolError(message, { code: "bad-config" });
}
