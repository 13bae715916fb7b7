import { guardsOf } from "../core/resources.js";
import { RpcCode, RpcError } from "../contract/errors.js";
import type { JsonObject } from "../contract/json.js";
import { mayUse } from "../core/scopes.js";
import { offers } from "./capabilities.js";
import { ChangeNotices } from "./change-notices.js";
import type { Exchange, Outcome } from "./exchange.js";
import { invalidParams, objectParam } from "./messages.js";
import { META } from "./revisions.js";
import { requireTasks } from "./task-methods.js";

/** `subscriptions/listen`: a request that carries change notices until either side ends it. */
export async function listen(exchange: Exchange): Promise<Outcome> {
  const { engine, channel, connection, request, principal } = exchange;
  const filter = objectParam(request.params, "notifications");
  if (!filter) throw invalidParams('"notifications" must be an object.');
  const isAllowed = (uri: string): boolean => guardsOf(engine, uri).every((entry) => mayUse(principal, entry));
  const uris = offers(engine, "resources") ? textsIn(filter, "resourceSubscriptions").filter(isAllowed) : [];
  if (!channel) throw new RpcError(RpcCode.invalidRequest, "To listen, a request must accept text/event-stream.");
  const _meta = { [META.subscription]: request.id };
  if (filter.taskIds !== undefined) requireTasks(exchange, "Listening to tasks");
  const tasks = filter.taskIds === undefined ? undefined : await connection.dispatcher.tasks();
  const taskIds = tasks ? await tasks.ownedAmong(textsIn(filter, "taskIds"), principal) : [];
  const notices = new ChangeNotices(engine, new Set(uris), () => channel, _meta);
  const tell = (task: JsonObject): void => {
    // A client that lags can still poll.
    if (!channel.isCongested) exchange.notify("notifications/tasks", { ...task, _meta });
  };
  const stops = taskIds.map((id) => tasks!.follow(id, tell));
  try {
    const ended = exchange.cancellation.race(connection.untilInputEnds(exchange));
    const notifications = {
      ...(uris.length > 0 && { resourceSubscriptions: uris }),
      ...(taskIds.length > 0 && { taskIds }),
    };
    exchange.notify("notifications/subscriptions/acknowledged", { notifications, _meta });
    await ended;
    return { _meta };
  } finally {
    notices.stop();
    for (const stop of stops) stop();
  }
}

function textsIn(filter: JsonObject, name: string): string[] {
  const list = filter[name] ?? [];
  if (Array.isArray(list) && list.every((item) => typeof item === "string")) return list;
  throw invalidParams(`"notifications.${name}" must be a list of strings.`);
}
