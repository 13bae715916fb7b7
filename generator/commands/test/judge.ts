// Compares a result with what its example says.
import { counted, getOwn, isObject, preview, readFailure } from "toolwright/internal/compiler";
import type { Tool } from "../../model/model.js";
import type { ExampleSpec } from "../../spec/format.js";
import type { CallResult } from "./call.js";

const SHOWN_CHARACTERS = 2000;
/** The code of an exception that the handler did not mean. */
const CRASH = "failed";

/** Lines that show each difference. None means that the example is true. */
export function judge(tool: Tool, example: ExampleSpec, result: CallResult): string[] {
  const text = result.content.flatMap((block) => block.text ?? []).join("\n");
  const { message, details } = readFailure(text, result._meta);
  const got = result.isError
    ? `the error${details?.code ? ` ${details.code}` : ""}: ${cut(message)}`
    : `success: ${cut(text)}`;
  const { error, output } = example;
  if (error === undefined && result.isError) return difference("result", "success", got);
  // The words of a crash are the runtime's, so no example may pass by them.
  const isMeant = details?.code === error || (details?.code !== CRASH && message.includes(error ?? ""));
  if (error !== undefined && !(result.isError && isMeant))
    return difference("result", `an error with ${JSON.stringify(error)}`, got);
  const lacksText = example.text !== undefined && !text.includes(example.text);
  return [
    ...(lacksText ? difference("text", `a text with ${JSON.stringify(example.text)}`, cut(text)) : []),
    ...(output === undefined ? [] : differences("output", output, dataOf(tool, output, result, text))),
  ];
}

/** The value as the handler returned it. */
function dataOf(tool: Tool, expected: unknown, { structuredContent: data }: CallResult, text: string): unknown {
  if (data) return (tool.output ? tool.wrapsOutput : !isObject(expected)) && "result" in data ? data.result : data;
  try {
    return typeof expected === "string" ? text : JSON.parse(text);
  } catch {
    return text;
  }
}

/** An object may have more fields than its example shows. A list may not have more items. */
function differences(place: string, expected: unknown, actual: unknown): string[] {
  if (isObject(expected) && isObject(actual)) {
    return Object.entries(expected).flatMap(([name, member]) =>
      differences(`${place}.${name}`, member, getOwn(actual, name)),
    );
  }
  if (Array.isArray(expected) && Array.isArray(actual)) {
    if (expected.length === actual.length)
      return expected.flatMap((item, index) => differences(`${place}[${index}]`, item, actual[index]));
    const listed = (items: unknown[]): string => `${counted(items.length, "item")}: ${shown(items)}`;
    return difference(place, listed(expected), listed(actual));
  }
  return expected === actual ? [] : difference(place, shown(expected), shown(actual));
}

function difference(place: string, expected: string, actual: string): string[] {
  const side = (label: string, text: string): string[] =>
    text.split(/\r?\n/).map((line, index) => `  ${(index === 0 ? label : "").padEnd(10)} ${line}`);
  return [place, ...side("- expected", expected), ...side("+ actual", actual)];
}

function shown(value: unknown): string {
  return value === undefined ? "(absent)" : preview(value, SHOWN_CHARACTERS);
}

function cut(text: string): string {
  return text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text;
}
