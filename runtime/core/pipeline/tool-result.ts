import type { ToolModule } from "../../contract/definition.js";
import { errorData, errorMessage, ToolError } from "../../contract/errors.js";
import { isObject, type JsonObject, wellFormed } from "../../contract/json.js";
import { markedLike, readJson, writeJson } from "../../contract/numerals.js";
import { withNumerals } from "../../contract/schema/big-integers.js";
import { explain } from "../../contract/schema/explain.js";
import { Slot } from "../../contract/schema/shape.js";
import { repair } from "../../contract/schema/repair.js";
import { fromBigInt, project } from "../../contract/schema/walk.js";
import type { Loaded } from "./stage.js";
import { asResult, checkContent, plainText, IS_JSON, type ToolResult, WRITTEN } from "../../contract/content.js";

/** A handler that may have changed things has finished, and what it returned cannot be sent. */
export class UnusableResult extends Error {}

export function resultLost(tool: string, cause: string, code = "result-lost"): ToolError {
  const message = `${tool} ran and took effect, so do not repeat it. Only its result is lost. ${cause}`;
  return new ToolError(message, { code });
}

/** What a handler returned, as a result. */
export function shapeResult(loaded: Loaded<ToolModule>, returned: unknown, mayHaveWritten: boolean): ToolResult {
  try {
    return toResult(loaded, returned);
  } catch (cause) {
    throw mayHaveWritten ? new UnusableResult(errorMessage(cause), { cause }) : cause;
  }
}

function toResult(loaded: Loaded<ToolModule>, returned: unknown): ToolResult {
  const chosen = asResult(returned);
  const content = chosen?.content?.map(checkContent);
  const value = chosen ? chosen.data : returned;
  if (chosen?.isError) {
    const structuredContent = content && fittingOutput(loaded, value);
    return {
      content: content ?? [plainText(asText(value))],
      isError: true,
      ...(structuredContent && { structuredContent }),
    };
  }

  let data = loaded.module.output === undefined ? undefined : checkedOutput(loaded, value);
  if (!data && chosen && value !== undefined)
    data = JSON.parse(toJson(isObject(value) ? value : { result: value })) as JsonObject;

  if (data && content) return markedLike(data, { content, structuredContent: data });
  if (data) {
    const json = wellFormed(writeJson(data));
    return markedLike(data, { content: [plainText(json)], structuredContent: data, [WRITTEN]: { data, json } });
  }
  const shaped: ToolResult = { content: content ?? [plainText(asText(value))] };
  if (!content && typeof value !== "string" && value !== undefined) shaped[IS_JSON] = true;
  return shaped;
}

function asText(value: unknown): string {
  if (value === undefined) return "OK";
  return typeof value === "string" ? value : wellFormed(toJson(value));
}

export function toJson(value: unknown): string {
  if (value instanceof Error) throw new TypeError("The handler returned an error. Throw it instead.", { cause: value });
  try {
    const json = JSON.stringify(value) as string | undefined;
    if (!json?.includes("{}")) return json!;
  } catch {
    // A replacer is slow, and what needs one is rare.
  }
  return JSON.stringify(value, (_key, member: unknown) => {
    if (typeof member === "bigint") return fromBigInt(Slot.ANY, member);
    if (member instanceof Error) return Object.assign({ name: member.name, message: member.message }, member as object);
    if (member instanceof Map && [...member.keys()].every((key) => typeof key === "string"))
      return Object.fromEntries(member) as unknown;
    return member instanceof Map || member instanceof Set ? [...member] : member;
  });
}

/** Some clients check an error's structured content against the output schema, and hide the error if it does not fit. */
function fittingOutput(loaded: Loaded<ToolModule>, value: unknown): JsonObject | undefined {
  try {
    return value === undefined || !loaded.module.output ? undefined : checkedOutput(loaded, value);
  } catch {
    return undefined;
  }
}

function checkedOutput({ module, validators }: Loaded<ToolModule>, value: unknown): JsonObject {
  const slot = Slot.of(module.output!);
  const validate = validators.output!;
  let data = project(slot, value);
  let isValid = data !== undefined && validate(data);
  if (!isValid && data !== undefined) isValid = validate((data = project(slot, repair(slot, data))));
  if (!isValid) {
    const exact = withNumerals(slot, data, validate);
    // A lone integer needs its holder to be marked.
    if (exact)
      return (
        module.wrapsOutput ? readJson(`{"result":${typeof exact === "string" ? exact : writeJson(exact)}}`) : exact
      ) as JsonObject;
    const lines = data === undefined ? [{ text: "it returned no data" }] : explain(slot, data, validate.errors);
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
  return code === undefined && data === undefined ? undefined : { code, data: errorData(data) };
}

/** Models see only the text, so the code and the data are in it too. */
export function errorText(error: ToolError): string {
  const details = errorDetails(error);
  return details ? `${error.message}\n${JSON.stringify(details)}` : error.message;
}
