// Swagger 2's parameters and servers, as OpenAPI 3 has them.
import type { JsonObject } from "toolwright/internal/compiler";
import { isTrue, listOf, textOf } from "./document.js";
import type { ApiParameter, Messages } from "./messages.js";

const STYLES = new Map<unknown, string>([
  ["ssv", "spaceDelimited"],
  ["tsv", "tabDelimited"],
  ["pipes", "pipeDelimited"],
]);

/** `operation` has the document's keys too, since it inherits `consumes` and `produces`. */
export function fromSwagger(
  operation: JsonObject,
  all: readonly ApiParameter[],
  responses: readonly JsonObject[],
): Omit<Messages, "replyHeaders"> {
  const typesOf = (key: string): string[] => listOf(operation[key]).flatMap((type) => textOf(type) ?? []);
  const contentOf = (types: readonly string[], schema: unknown): JsonObject =>
    Object.fromEntries((types.length > 0 ? types : ["application/json"]).map((type) => [type, { schema }]));
  const whole = all.find(({ place }) => place === "body")?.written;
  const fields = all.filter(({ place }) => place === "formData");
  return {
    parameters: all
      .filter(({ place }) => place !== "body" && place !== "formData")
      .map(({ written, ...rest }) => ({
        ...rest,
        written: { ...written, ...styleOf(written), schema: schemaOf(written) },
      })),
    body: whole
      ? { ...whole, content: contentOf(typesOf("consumes"), whole.schema) }
      : formOf(fields, typesOf("consumes")),
    replies: responses.map(({ schema }) => (schema === undefined ? {} : contentOf(typesOf("produces"), schema))),
  };
}

function formOf(fields: readonly ApiParameter[], consumes: readonly string[]): JsonObject | undefined {
  if (fields.length === 0) return undefined;
  const offers = (type: RegExp): boolean => consumes.some((each) => type.test(each));
  const isMultipart =
    fields.some(({ written }) => written.type === "file") || (offers(/^multipart/) && !offers(/urlencoded/));
  const byName = (pick: (written: JsonObject) => unknown): JsonObject =>
    Object.fromEntries(fields.map(({ name, written }) => [name, pick(written)]));
  const required = fields.filter(({ written }) => isTrue(written.required)).map(({ name }) => name);
  const media = { schema: { type: "object", properties: byName(schemaOf), required }, encoding: byName(styleOf) };
  return {
    required: required.length > 0,
    content: { [isMultipart ? "multipart/form-data" : "application/x-www-form-urlencoded"]: media },
  };
}

/** Swagger writes a schema's keywords on the parameter itself. */
function schemaOf({ required: _isRequired, schema, ...keywords }: JsonObject): unknown {
  return schema ?? keywords;
}

function styleOf({ type, collectionFormat }: JsonObject): JsonObject {
  return type === "array" ? { style: STYLES.get(collectionFormat), explode: collectionFormat === "multi" } : {};
}

export function swaggerServers({ host, basePath, schemes }: JsonObject): JsonObject[] {
  const offered = listOf(schemes);
  const scheme = offered.includes("http") && !offered.includes("https") ? "http" : "https";
  return [{ url: `${textOf(host) ? `${scheme}://${textOf(host)}` : ""}${textOf(basePath) ?? ""}` }];
}
