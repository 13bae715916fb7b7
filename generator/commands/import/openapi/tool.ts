// One operation as a tool.
import { isObject, type JsonObject, jsonEqual } from "toolwright/internal/compiler";
import { chooseBody, writeBody } from "./body.js";
import { objectOf, textOf } from "./document.js";
import { asSentence } from "./keywords.js";
import { messagesOf, type Operation } from "./operations.js";
import { writeParameters } from "./parameters.js";
import { Arguments, isJsonType, type RequestSpec } from "./request.js";
import type { SchemaWriter } from "./schemas.js";
import type { Writers } from "./writers.js";

/** Some hosts refuse a longer one. */
const LONGEST_DESCRIPTION = 1000;
/** A POST may do anything, so its name decides. */
const DESTROYS =
  /(^|_)(delete|remove|cancel|revoke|reset|replace|update|set|merge|close|purge|drop|wipe|truncate|erase|kill|clear|destroy|disable|stop|terminate|transfer|rename)(_|$)/;

export function writeTool(writers: Writers, operation: Operation, name: string): JsonObject {
  const { document, inputs, settings } = writers;
  const { method, written, label } = operation;
  const note = (reason: string): void => writers.notes.add(reason, label);
  inputs.place = label;
  const { parameters, body, replies } = messagesOf(document, operation);
  const choice = body && chooseBody(inputs, body);
  if (body && !choice) note("A body with no media type is not sent.");
  if (Object.keys(objectOf(written.callbacks)).length > 0) note("Callbacks are left out, since the API sends those.");

  const request: RequestSpec = { method, url: "", path: {}, query: {}, headers: {}, cookies: {} };
  const args = new Arguments([
    ...parameters.map((each) => each.name),
    ...inputs.members(choice?.schema).properties.keys(),
  ]);
  writeParameters(writers, operation, parameters, request, args);
  if (choice) writeBody(inputs, choice, request, args, note);
  const offered = [...new Set(replies.flatMap(Object.keys))];
  const json = offered.includes("application/json") ? "application/json" : offered.find(isJsonType);
  if (json && offered.join() !== "application/json") request.headers.Accept ??= json;
  settings.addCredentials(operation, request);

  const isEmpty = (value: unknown): boolean => isObject(value) && Object.keys(value).length === 0;
  return {
    description: describe(operation, note),
    hints: [...hintsOf(method, name), "open-world"],
    deprecated: written.deprecated === true || undefined,
    input: isEmpty(args.fields) ? undefined : args.fields,
    output: writers.outputs && writeOutput(writers.outputs, operation, replies, json, note),
    http: Object.fromEntries(Object.entries(request).filter(([, value]) => !isEmpty(value))),
  };
}

function hintsOf(method: string, name: string): string[] {
  if (method === "POST") return [DESTROYS.test(name) ? "destructive" : "additive"];
  if (method === "PATCH") return ["destructive"];
  return method === "PUT" || method === "DELETE" ? ["destructive", "idempotent"] : ["read-only"];
}

function describe({ written, pathItem, label }: Operation, note: (reason: string) => void): string {
  const source = textOf(written.summary) || textOf(written.description) ? written : pathItem;
  const [summary, details] = [textOf(source.summary), textOf(source.description)];
  const repeats = summary !== undefined && details?.toLowerCase().startsWith(summary.toLowerCase().replace(/\.$/, ""));
  const whole =
    [!repeats && summary && asSentence(summary), details].filter(Boolean).join("\n\n").replaceAll("\r\n", "\n") ||
    label;
  if (whole.length <= LONGEST_DESCRIPTION) return whole;
  note(`A description is cut to ${LONGEST_DESCRIPTION} characters, since some hosts refuse a longer one.`);
  const link = textOf(objectOf(written.externalDocs).url);
  const ending = link && link.length < 300 ? `\n\nMore: ${link}` : " …";
  const start = whole.slice(0, LONGEST_DESCRIPTION - ending.length);
  const ends = [start.lastIndexOf("\n\n"), start.lastIndexOf(". ") + 1, start.lastIndexOf(" ")];
  return start.slice(0, ends.find((end) => end > start.length / 2) ?? start.length).trimEnd() + ending;
}

function writeOutput(
  outputs: SchemaWriter,
  { label }: Operation,
  replies: readonly JsonObject[],
  mediaType: string | undefined,
  note: (reason: string) => void,
): unknown {
  const [schema, ...others] = replies.map((content) => objectOf(content[mediaType ?? ""]).schema);
  if (mediaType === undefined) return undefined;
  if (schema === undefined || !others.every((other) => jsonEqual(other, schema))) {
    note("No output is declared, since the replies do not share one schema.");
    return undefined;
  }
  outputs.place = label;
  // A mapping under `output` would be read as its fields.
  const type = outputs.type(schema);
  return typeof type === "string" ? type : outputs.nameOf({ value: schema, steps: [label.toLowerCase()] }, () => type);
}
