// Lists whose replies say in their headers that there is more.
import { objectOf } from "./document.js";
import type { Messages } from "./messages.js";
import type { SchemaReader } from "./schema-reader.js";

const PAGING_HEADER = /^(link|content-range)$|total|page|pagina|cursor|continuation|next|has-?more|[-_]count$/i;
const POSITION = /^[_$]?(page([-_[]?(number|num|no|index|token)\]?)?|offset|skip|cursor|marker)$/i;
const OTHER_POSITION = /^(after|since|before|start|range|continuation[-_]?token)$/i;
/** What an API that names no header is likeliest to send. */
const USUAL_HEADERS = ["Link", "X-Total-Count"];

export interface Paging {
  headers: string[];
  /** The parameter that picks the page. */
  position?: string;
}

export function pagingOf(reader: SchemaReader, method: string, messages: Messages): Paging | undefined {
  const { parameters, replies, replyHeaders } = messages;
  const named = (pattern: RegExp): string | undefined =>
    parameters.find(({ name, place }) => place !== "path" && pattern.test(name))?.name;
  const described = replyHeaders.filter((name) => PAGING_HEADER.test(name) && !/rate-?limit|request|retry/i.test(name));
  const schemas = replies.flatMap((content) => Object.values(content).map((media) => objectOf(media).schema));
  const mayBeList = schemas.length === 0 || schemas.some((schema) => /^(array)?$/.test(reader.types(schema).join()));
  // A bare array has no other place to say so.
  const isSilent = method === "GET" && mayBeList && named(POSITION) !== undefined && described.length === 0;
  const isPaged =
    described.length > 0 &&
    (method === "GET" || method === "HEAD" || (mayBeList && schemas.length > 0) || named(POSITION) !== undefined);
  if (!isPaged && !isSilent) return undefined;
  return { headers: isSilent ? USUAL_HEADERS : described, position: named(POSITION) ?? named(OTHER_POSITION) };
}
