// Which of a body's media types is sent, and which values are files.
import type { JsonObject } from "toolwright/internal/compiler";
import { isTrue, objectOf } from "./document.js";
import { typesOf } from "./keywords.js";
import { proseOf } from "./prose.js";
import { isJsonType } from "./request.js";
import type { SchemaReader } from "./schema-reader.js";

type Kind = "body" | "form" | "multipart" | "text" | "file";

/** In the order of preference, where an API takes several. */
const KINDS: Kind[] = ["body", "form", "multipart", "text", "file"];
const TEXTUAL = /^text\/|json|[/+](xml|yaml|graphql|sql|jwt|x-yaml|x-www-form-urlencoded)\b/i;
const BINARY = /^(image|audio|video|font)\/|octet-stream|[/+-](pdf|zip|gzip|tar)\b/i;

export interface BodyChoice {
  kind: Kind;
  mediaType: string;
  schema: unknown;
  encoding: JsonObject;
  isRequired: boolean;
  description?: string;
}

/** The best comes first. */
export function bodyChoices(reader: SchemaReader, body: JsonObject): BodyChoice[] {
  const choices = Object.entries(objectOf(body.content)).map(([mediaType, media]): BodyChoice => {
    const { schema, encoding } = objectOf(media);
    const kind = kindOf(mediaType.toLowerCase(), reader.keywords(schema));
    const [isRequired, description] = [isTrue(body.required), proseOf(body.description)];
    return { kind, mediaType, schema, encoding: objectOf(encoding), isRequired, description };
  });
  // Descriptions give one schema for all types, though a JSON Patch is a list and a merge patch an object.
  const misfit = ({ mediaType, schema }: BodyChoice): number => {
    const isList = reader.types(schema).join() === "array";
    if (/json-patch/i.test(mediaType)) return isList ? 2 : 4;
    if (/merge-patch/i.test(mediaType) && isList) return 4;
    return /^application\/json\s*(;|$)/i.test(mediaType) ? 0 : mediaType.includes("*") ? 3 : 1;
  };
  return choices.toSorted((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || misfit(a) - misfit(b));
}

function kindOf(mediaType: string, schema: JsonObject): Kind {
  if (mediaType.startsWith("application/x-www-form-urlencoded")) return "form";
  if (mediaType.startsWith("multipart/form-data")) return "multipart";
  if (isBinary(schema)) return "file";
  const hasSchema = Object.keys(schema).length > 0;
  if (isJsonType(mediaType)) return "body";
  if (BINARY.test(mediaType) && !TEXTUAL.test(mediaType) && !isEncoded(schema)) return "file";
  if (mediaType.endsWith("/*") && hasSchema && !mediaType.startsWith("text/")) return "body";
  return TEXTUAL.test(mediaType) || hasSchema ? "text" : "file";
}

/** Whether a part of a multipart body is a file, or several. `contentType` is what its encoding says. */
export function filesIn(reader: SchemaReader, schema: unknown, contentType = ""): "one" | "several" | undefined {
  const isFile = (keywords: JsonObject): boolean => {
    const types = typesOf(keywords).filter((type) => type !== "null");
    if (isBinary(keywords)) return true;
    if (isEncoded(keywords) || !/^(string)?$/.test(types.join()) || keywords.enum || "const" in keywords) return false;
    // A part with no type is bytes, unless its encoding says otherwise.
    return contentType === "" ? types.length === 0 && reader.isJsonSchema : !TEXTUAL.test(contentType);
  };
  const alternatives = reader.alternatives(schema);
  if (alternatives.some(({ items }) => items !== undefined && reader.alternatives(items).some(isFile)))
    return "several";
  return alternatives.some(isFile) ? "one" : undefined;
}

function isBinary(schema: JsonObject): boolean {
  const { type, format, contentEncoding, contentMediaType } = schema;
  if (type === "file" || format === "binary" || format === "file" || contentEncoding === "binary") return true;
  if (typeof contentMediaType !== "string" || isEncoded(schema)) return false;
  return type === undefined || !TEXTUAL.test(contentMediaType);
}

/** The bytes are written as text, which the caller gives. */
function isEncoded({ format, contentEncoding }: JsonObject): boolean {
  return contentEncoding !== undefined || format === "byte" || format === "base64";
}
