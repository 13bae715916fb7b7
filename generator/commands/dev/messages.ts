// What `dev` changes in the messages that it passes on, so that a row of servers looks like one whose lists change.
import {
  getOwn,
  isObject,
  type JsonObject,
  type CoreLimits,
  META,
  metaOf,
  namesStatelessRevision,
  parseMessage,
  RpcCode,
} from "toolwright/internal/compiler";

export const LISTEN = "subscriptions/listen";
export const ACKNOWLEDGED = "notifications/subscriptions/acknowledged";
export const CANCELLED = "notifications/cancelled";
/** The id of a request that `dev` makes itself. */
export const OWN_ID = "toolwright-dev";

const LISTS = ["tools", "prompts", "resources"];
const OPTIONAL_LISTS = new Map<unknown, string>([
  ["prompts/list", "prompts"],
  ["resources/list", "resources"],
  ["resources/templates/list", "resourceTemplates"],
]);

/** Undefined for what a server would refuse unread. That is passed on as it is, for the server to refuse. */
export function tryParse(data: Uint8Array, limits: CoreLimits): unknown {
  try {
    return parseMessage(data, limits);
  } catch {
    return undefined;
  }
}

/** The messages of a batch, or the one message. */
export function membersOf(message: unknown): JsonObject[] {
  return [message].flat().filter(isObject);
}

export function isRequest({ id, method }: JsonObject): boolean {
  return method !== undefined && id !== undefined;
}

/**
 * A server's message as the client is to see it, or the same object if nothing changes. `request` is the one that it
 * answers or acknowledges.
 */
export function amend(message: JsonObject, request: JsonObject | undefined, server: number): JsonObject {
  const { id, method, params, result, error } = message;
  // Each server counts its questions from 1.
  if (isRequest(message)) return { ...message, id: `${server}/${JSON.stringify(id)}` };
  if (method === CANCELLED && isObject(params)) {
    return { ...message, params: { ...params, requestId: `${server}/${JSON.stringify(params.requestId)}` } };
  }
  if (!request) return message;
  if (method === ACKNOWLEDGED && isObject(params)) {
    const added = Object.fromEntries(listsAskedFor(request).map((list) => [`${list}ListChanged`, true]));
    return { ...message, params: { ...params, notifications: { ...(params.notifications as object), ...added } } };
  }
  const list = OPTIONAL_LISTS.get(request.method);
  if (list && getOwn(error, "code") === RpcCode.methodNotFound) {
    const marks = namesStatelessRevision(metaOf(request)) && {
      resultType: "complete",
      ttlMs: 0,
      cacheScope: "private",
    };
    return { jsonrpc: "2.0", id, result: { [list]: [], ...marks } };
  }
  if (!isObject(result)) return message;
  const changes = {
    ...(Number(result.ttlMs) > 0 && { ttlMs: 0 }),
    ...(isObject(result.capabilities) && { capabilities: widened(result.capabilities) }),
  };
  return Object.keys(changes).length > 0 ? { ...message, result: { ...result, ...changes } } : message;
}

/** A client learns capabilities once, and the first prompt or resource may come with any edit. */
function widened(capabilities: JsonObject): JsonObject {
  const lists = LISTS.map((list) => [list, { ...(capabilities[list] as object), listChanged: true }]);
  return { completions: {}, ...capabilities, ...(Object.fromEntries(lists) as JsonObject) };
}

/** For a client's answer to a question: the server that asked, and the answer under that server's own id. */
export function readAnswer(message: unknown): { server: number; json: string } | undefined {
  if (!isObject(message) || "method" in message || typeof message.id !== "string") return undefined;
  const [, server, id] = /^(\d+)\/("[\w-]*"|0|[1-9]\d*)$/.exec(message.id) ?? [];
  return id
    ? { server: Number(server), json: JSON.stringify({ ...message, id: JSON.parse(id) as unknown }) }
    : undefined;
}

function listsAskedFor(listen: JsonObject): string[] {
  return LISTS.filter((list) => getOwn(getOwn(listen.params, "notifications"), `${list}ListChanged`) === true);
}

/** For one `subscriptions/listen`, or without one, for a client that made a handshake. */
export function changeNotices(listen?: JsonObject): string[] {
  const params = listen && { _meta: { [META.subscription]: listen.id } };
  return (listen ? listsAskedFor(listen) : LISTS).map((list) =>
    JSON.stringify({ jsonrpc: "2.0", method: `notifications/${list}/list_changed`, params }),
  );
}

/** What a client has told its server under the revisions with a handshake, and a new server must be told again. */
export class Handshake {
  readonly #said = new Map<string, JsonObject>();

  get isMade(): boolean {
    return this.#said.has("initialize");
  }

  get messages(): JsonObject[] {
    return Array.from(this.#said.values(), (message) => (isRequest(message) ? { ...message, id: OWN_ID } : message));
  }

  note(message: JsonObject): void {
    const { method, params } = message;
    const subscription = `subscribe ${String(getOwn(params, "uri"))}`;
    if (method === "resources/subscribe") this.#said.set(subscription, message);
    if (method === "resources/unsubscribe") this.#said.delete(subscription);
    if (method === "initialize" || method === "notifications/initialized" || method === "logging/setLevel") {
      this.#said.set(method, message);
    }
  }
}
