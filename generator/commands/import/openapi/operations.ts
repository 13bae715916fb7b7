// A description's operations, in OpenAPI 3's terms.
import { isObject, type JsonObject } from "toolwright/internal/compiler";
import { type ApiDocument, Inexpressible, listOf, objectOf, textOf } from "./document.js";
import type { ApiParameter, Messages } from "./messages.js";
import type { Notes } from "./notes.js";
import { fromSwagger } from "./swagger.js";

const METHODS = ["get", "put", "post", "delete", "options", "head", "patch", "trace"];

export interface Operation {
  /** Such as `GET /pets`. */
  label: string;
  method: string;
  path: string;
  id?: string;
  tags: string[];
  written: JsonObject;
  pathItem: JsonObject;
}

export function listOperations(document: ApiDocument, notes: Notes): Operation[] {
  for (const name of Object.keys(objectOf(document.root.webhooks ?? document.root["x-webhooks"])))
    notes.add("Webhooks are left out, since the API sends those.", name);
  return Object.entries(objectOf(document.root.paths)).flatMap(([path, item]) => {
    if (path.startsWith("x-")) return [];
    const pathItem = orNote(notes, path, () => document.follow(item)) ?? {};
    return METHODS.filter((method) => isObject(pathItem[method])).flatMap((method) => {
      const label = `${method.toUpperCase()} ${path}`;
      const written = orNote(notes, label, () => document.follow(pathItem[method]));
      if (!written) return [];
      const tags = listOf(written.tags).flatMap((tag) => textOf(tag) ?? []);
      return { label, method: method.toUpperCase(), path, id: textOf(written.operationId), tags, written, pathItem };
    });
  });
}

/** Undefined, and a note, if the work meets something that cannot be imported. */
export function orNote<T>(notes: Notes, place: string, work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Inexpressible)) throw error;
    notes.add(`Left out. ${error.message}`, place);
    return undefined;
  }
}

export function messagesOf(document: ApiDocument, { written, pathItem }: Operation): Messages {
  const byKey = new Map<string, ApiParameter>();
  for (const given of [...listOf(pathItem.parameters), ...listOf(written.parameters)]) {
    const parameter = document.follow(given);
    const [name, place] = [textOf(parameter.name), textOf(parameter.in)];
    if (name === undefined || place === undefined) throw new Inexpressible('A parameter lacks "name" or "in".');
    const reference = parameter !== given && Object.keys(objectOf(given)).length === 1 ? given : undefined;
    byKey.set(`${place} ${place === "header" ? name.toLowerCase() : name}`, {
      name,
      place,
      written: parameter,
      reference,
    });
  }
  const successes = Object.entries(objectOf(written.responses)).filter(([status]) => status.startsWith("2"));
  const responses = successes.map(([, response]) => followOrEmpty(document, response));
  const parameters = [...byKey.values()];
  if (document.isSwagger) return fromSwagger({ ...document.root, ...written }, parameters, responses);
  const body = written.requestBody === undefined ? undefined : document.follow(written.requestBody);
  return { parameters, body, replies: responses.map((response) => objectOf(response.content)) };
}

/** A request is right whatever is said of its reply. */
function followOrEmpty(document: ApiDocument, response: unknown): JsonObject {
  try {
    return document.follow(response);
  } catch {
    return {};
  }
}
