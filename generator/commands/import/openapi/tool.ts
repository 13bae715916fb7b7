// One operation as a tool.
import { isObject, type JsonObject, jsonEqual } from "toolwright/internal/compiler";
import { BodyWriter } from "./body.js";
import { isTrue, objectOf, textOf } from "./document.js";
import { effectOf } from "./hints.js";
import { bodyChoices } from "./media.js";
import { argumentName } from "./names.js";
import { messagesOf, type Operation } from "./operations.js";
import { type Paging, pagingOf } from "./paging.js";
import { writeParameters } from "./parameters.js";
import { asSentence, proseOf } from "./prose.js";
import { Arguments, isJsonType, type RequestSpec } from "./request.js";
import type { SchemaWriter } from "./schemas.js";
import type { Writers } from "./writers.js";

/** Some hosts refuse a longer one. */
const LONGEST_DESCRIPTION = 1000;

export function writeTool(writers: Writers, operation: Operation): JsonObject {
  const { document, inputs, settings } = writers;
  const { method, written, label } = operation;
  const note = (reason: string): void => writers.notes.add(reason, label);
  inputs.place = label;
  const messages = messagesOf(document, operation);
  const { body, replies } = messages;
  const [choice, ...passedOver] = body ? bodyChoices(inputs.reader, body) : [];
  if (body && !choice) note("A body with no media type is not sent.");
  if (choice?.kind !== "multipart" && passedOver.some(({ kind }) => kind === "multipart"))
    note("The body could also be multipart, which is not used. Files that only that form takes cannot be sent.");
  if (Object.keys(objectOf(written.callbacks)).length > 0) note("Callbacks are left out, since the API sends those.");

  const newRequest = (): RequestSpec => ({ method, url: "", path: {}, query: {}, headers: {}, cookies: {} });
  const [request, signIn] = [newRequest(), newRequest()];
  const baseUrl = settings.baseUrl(operation);
  const parameters = settings.addCredentials(operation, messages.parameters, signIn);
  const args = new Arguments([
    ...parameters.map((each) => each.name),
    ...inputs.reader.members(choice?.schema).properties.keys(),
  ]);
  writeParameters(writers, operation, parameters, request, args);
  if (choice) new BodyWriter(inputs, choice, args, note).write(request);
  const offered = [...new Set(replies.flatMap(Object.keys))];
  const json = offered.includes("application/json") ? "application/json" : offered.find(isJsonType);
  if (json && offered.join() !== "application/json") request.headers.Accept ??= json;
  for (const place of ["query", "headers", "cookies"] as const) Object.assign(request[place], signIn[place]);

  const paging = pagingOf(inputs.reader, method, messages);
  // Many a description does not say that its downloads lie elsewhere.
  const mayRedirect =
    method === "GET" || Object.keys(objectOf(written.responses)).some((status) => /^30[237]$/.test(status));
  const http = {
    ...request,
    url: baseUrl + request.url,
    auth: signIn.auth,
    basicAuth: signIn.basicAuth,
    crossOriginRedirects: mayRedirect || undefined,
    replyHeaders: paging?.headers,
  };
  const { hints, guess } = effectOf(operation);
  if (guess) note(guess);
  const isEmpty = (value: unknown): boolean => isObject(value) && Object.keys(value).length === 0;
  return {
    description: describe(operation, paging, note),
    hints: [...hints, "open-world"],
    deprecated: isTrue(written.deprecated) || undefined,
    input: isEmpty(args.fields) ? undefined : args.fields,
    output: writers.outputs && writeOutput(writers.outputs, operation, replies, json, note),
    http: Object.fromEntries(
      Object.entries(http).filter(([key, value]) => !isEmpty(value) || /^(body|form|multipart)$/.test(key)),
    ),
  };
}

function describe(operation: Operation, paging: Paging | undefined, note: (reason: string) => void): string {
  const { written, pathItem, label } = operation;
  const source = textOf(written.summary) || textOf(written.description) ? written : pathItem;
  const [summary, details] = [proseOf(source.summary), proseOf(source.description)];
  const repeats = summary !== undefined && details?.toLowerCase().startsWith(summary.toLowerCase().replace(/\.$/, ""));
  const whole = [!repeats && summary && asSentence(summary), details].filter(Boolean).join("\n\n") || label;
  const next = paging?.position ? `, and "${argumentName(paging.position)}" gets it` : "";
  const advice = paging ? `\n\nThis may be one page: "headers" in the result shows if there is more${next}.` : "";
  if (whole.length + advice.length <= LONGEST_DESCRIPTION) return whole + advice;
  note(`A description is cut to ${LONGEST_DESCRIPTION} characters, since some hosts refuse a longer one.`);
  const link = textOf(objectOf(written.externalDocs).url);
  const ending = (link && link.length < 300 ? `\n\nMore: ${link}` : " …") + advice;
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
