// The search tools are in no catalog, so no compiled validator checks their arguments.
import { ToolError } from "../../contract/errors.js";
import { type JsonObject, preview } from "../../contract/json.js";

export const [FIND, CALL_READ_ONLY, CALL] = ["find_tools", "call_read_only_tool", "call_tool"];

export function textOf(given: JsonObject, name: string): string | undefined {
  const value = given[name] ?? "";
  return typeof value === "string"
    ? value.trim() || undefined
    : refuse(`"${name}" must be a string, not ${preview(value)}.`);
}

export function refuse(message: string): never {
  throw new ToolError(message, { code: "invalid-arguments" });
}
