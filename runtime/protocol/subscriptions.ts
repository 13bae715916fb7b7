// How a client asks to be told of changes.
import { RpcCode, RpcError } from "../contract/errors.js";
import type { JsonObject } from "../contract/json.js";
import { findResource, guardsOf } from "../core/pipeline/resources.js";
import { authorise, mayUse } from "../core/scopes.js";
import { offers } from "./capabilities.js";
import { ChangeNotices } from "./change-notices.js";
import type { Exchange, Outcome } from "./exchange.js";
import { invalidParams, objectParam, stringParam, textsInFilter } from "./messages.js";
import type { Subscription } from "./plugin.js";
import { META } from "./revisions.js";

const MAX_SUBSCRIPTIONS = 10_000;
const MAX_URI_BYTES = 1024 * 1024;

/** Of the URIs that each connection has subscribed to, and no less. */
const uriBytes = new WeakMap<object, number>();

/** `resources/subscribe`, which lasts as long as the connection. */
export function subscribe({ dispatcher, connection, principal }: Exchange, params: JsonObject): Outcome {
  const { catalog } = dispatcher.parts;
  const uri = stringParam(params, "uri");
  findResource(catalog, uri);
  for (const entry of guardsOf(catalog, uri)) authorise(principal, entry);
  const { subscriptions } = connection;
  if (subscriptions.has(uri)) return {};
  let bytes = (uriBytes.get(connection) ?? 0) + uri.length;
  // It may have unsubscribed since.
  if (bytes > MAX_URI_BYTES) bytes = lengthOf([...subscriptions, uri]);
  checkSize(subscriptions.size + 1, bytes);
  uriBytes.set(connection, bytes);
  connection.subscribe(uri);
  return {};
}

/** `subscriptions/listen`: a request that carries notices until either side ends it. */
export async function listen(exchange: Exchange, params: JsonObject): Promise<Outcome> {
  const filter = objectParam(params, "notifications");
  if (!filter) throw invalidParams('"notifications" must be an object.');
  const subscriptions = [toResources(exchange, filter)];
  if (!exchange.channel)
    throw new RpcError(RpcCode.invalidRequest, "To listen, a request must accept text/event-stream.");
  for (const plugin of exchange.dispatcher.parts.plugins) {
    const added = await plugin.subscribe?.(exchange, filter);
    if (added) subscriptions.push(added);
  }
  const _meta = { [META.subscription]: exchange.request.id };
  const stops = subscriptions.map((subscription) => subscription.start(_meta));
  try {
    const ended = exchange.cancellation.race(exchange.connection.untilInputEnds(exchange));
    const notifications: unknown = Object.assign({}, ...subscriptions.map(({ accepted }) => accepted));
    exchange.notify("notifications/subscriptions/acknowledged", { notifications, _meta });
    await ended;
    return { _meta };
  } finally {
    for (const stop of stops) stop();
  }
}

function toResources({ dispatcher, channel, principal }: Exchange, filter: JsonObject): Subscription {
  const { catalog, changes } = dispatcher.parts;
  const isAllowed = (uri: string): boolean => guardsOf(catalog, uri).every((entry) => mayUse(principal, entry));
  const wanted = offers(catalog, "resources") ? textsInFilter(filter, "resourceSubscriptions") : [];
  checkSize(wanted.length, lengthOf(wanted));
  const uris = wanted.filter(isAllowed);
  return {
    accepted: uris.length > 0 ? { resourceSubscriptions: uris } : {},
    start(meta) {
      const notices = new ChangeNotices(changes, new Set(uris), () => channel, meta);
      return () => notices.stop();
    },
  };
}

function lengthOf(uris: readonly string[]): number {
  return uris.reduce((sum, uri) => sum + uri.length, 0);
}

function checkSize(count: number, bytes: number): void {
  if (count <= MAX_SUBSCRIPTIONS && bytes <= MAX_URI_BYTES) return;
  const message = `A session can subscribe to at most ${MAX_SUBSCRIPTIONS} resources, whose URIs take at most ${MAX_URI_BYTES} bytes.`;
  throw new RpcError(RpcCode.busy, message);
}
