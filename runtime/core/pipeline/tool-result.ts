import type { ToolModule } from "../../contract/definition.js";
import type { ToolError } from "../../contract/errors.js";
import { isObject, type JsonObject } from "../../contract/json.js";
import { explain } from "../../contract/schema/explain.js";
import { Slot } from "../../contract/schema/shape.js";
import { project } from "../../contract/schema/walk.js";
import type { Loaded } from "./stage.js";
import { asResult, checkContent, plainText, RETURNED, type ToolResult } from "../../contract/content.js";

/** What a handler returned, as a result. */
export function shapeResult(loaded: Loaded<ToolModule>, returned: unknown): ToolResult {
  const chosen = asResult(returned);
  const content = chosen?.content?.map(checkContent);
  const value = chosen ? chosen.data : returned;
  // Some clients check an error's structured content against the output schema, and then hide the error.
  if (chosen?.isError) return { content: content ?? [plainText(asText(value))], isError: true };

  let data = loaded.module.output === undefined ? undefined : checkedOutput(loaded, value);
  if (!data && chosen && value !== undefined) data = isObject(value) ? value : { result: value };

  const shaped: ToolResult = { content: content ?? [plainText(asText(data ?? value))] };
  if (data) shaped.structuredContent = data;
  else if (!content && typeof value !== "string") shaped[RETURNED] = value;

  return shaped;
}

function asText(value: unknown): string {
  if (value === undefined) return "OK";
  return typeof value === "string" ? value : JSON.stringify(value);
}

function checkedOutput({ module, validators }: Loaded<ToolModule>, value: unknown): JsonObject {
  const slot = Slot.of(module.output!);
  const data = project(slot, value);
  if (data === undefined || !validators.output!(data)) {
    const lines =
      data === undefined ? [{ text: "it returned no data" }] : explain(slot, data, validators.output!.errors);
    throw new TypeError(`The handler's output does not match the spec: ${lines.map((line) => line.text).join("; ")}`);
  }
  return module.wrapsOutput ? { result: data } : (data as JsonObject);
}

export function errorResult(error: ToolError): ToolResult {
  const details = errorDetails(error);
  const shaped: ToolResult = { content: [plainText(errorText(error))], isError: true };
  if (details) shaped._meta = { "toolwright/error": details };
  return shaped;
}

export function errorDetails({ code, data }: ToolError): JsonObject | undefined {
  return code === undefined && data === undefined ? undefined : { code, data: asJson(data) };
}

/** The message matters more than data that JSON cannot hold. */
function asJson(data: unknown): unknown {
  try {
    return JSON.parse(
      JSON.stringify(data, (_key, value: unknown) => (typeof value === "bigint" ? String(value) : value)),
    );
  } catch {
    return undefined;
  }
}

/** Models see only the text, so the code and the data are in it too. */
export function errorText(error: ToolError): string {
  const details = errorDetails(error);
  return details ? `${error.message}\n${JSON.stringify(details)}` : error.message;
}
