import { RpcCode, RpcError } from "../core/errors.js";
import { ChangeNotices } from "./change-notices.js";
import type { Exchange, Outcome } from "./exchange.js";
import { invalidParams, objectParam } from "./messages.js";
import { offers } from "./methods.js";
import { META } from "./revisions.js";

/** `subscriptions/listen`: a request that carries change notices until either side ends it. */
export async function listen(exchange: Exchange): Promise<Outcome> {
  const { engine, channel, connection, request } = exchange;
  const filter = objectParam(request.params, "notifications");
  const uris = filter?.resourceSubscriptions ?? [];
  if (!filter || !Array.isArray(uris) || !uris.every((uri) => typeof uri === "string")) {
    throw invalidParams('"notifications" must be an object, and its "resourceSubscriptions" a list of URIs.');
  }
  if (!channel) throw new RpcError(RpcCode.invalidRequest, "To listen, a request must accept text/event-stream.");
  const _meta = { [META.subscription]: request.id };
  const notices = new ChangeNotices(engine, new Set(uris), () => channel, _meta);
  try {
    const ended = exchange.cancellation.race(connection.untilInputEnds(exchange));
    const notifications = uris.length > 0 && offers(engine, "resources") ? { resourceSubscriptions: uris } : {};
    exchange.notify("notifications/subscriptions/acknowledged", { notifications, _meta });
    await ended;
    return { _meta };
  } finally {
    notices.stop();
  }
}
