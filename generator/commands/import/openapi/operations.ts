// A description's operations, in OpenAPI 3's terms.
import { isObject, type JsonObject } from "toolwright/internal/compiler";
import { type ApiDocument, Inexpressible, listOf, objectOf, textOf, unlessInexpressible } from "./document.js";
import type { ApiParameter, Messages } from "./messages.js";
import type { Notes } from "./notes.js";
import { fromSwagger } from "./swagger.js";

const METHODS = ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"];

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
    const byMethod = METHODS.map((method): [string, unknown] => [method, pathItem[method]]);
    const all = [...byMethod, ...Object.entries(objectOf(pathItem.additionalOperations))];
    return all
      .filter(([, given]) => isObject(given))
      .flatMap(([method, given]) => {
        const label = `${method.toUpperCase()} ${path}`;
        const written = orNote(notes, label, () => document.follow(given));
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
      written: withMedia(document, parameter),
      reference,
    });
  }
  const successes = Object.entries(objectOf(written.responses)).filter(([status]) => status.startsWith("2"));
  // A request is right whatever is said of its reply.
  const responses = successes.map(
    ([, each]) => unlessInexpressible(() => withMedia(document, document.follow(each))) ?? {},
  );
  const replyHeaders = [...new Set(responses.flatMap(({ headers }) => Object.keys(objectOf(headers))))];
  const parameters = [...byKey.values()];
  if (document.isSwagger)
    return { ...fromSwagger({ ...document.root, ...written }, parameters, responses), replyHeaders };
  const body =
    written.requestBody === undefined ? undefined : withMedia(document, document.follow(written.requestBody));
  return { parameters, body, replies: responses.map((response) => objectOf(response.content)), replyHeaders };
}

/** From OpenAPI 3.2 on, a media type may be a reference too. */
function withMedia(document: ApiDocument, message: JsonObject): JsonObject {
  if (!isObject(message.content)) return message;
  const content = Object.entries(message.content).map(([type, media]) => [type, document.follow(media)]);
  return { ...message, content: Object.fromEntries(content) };
}
