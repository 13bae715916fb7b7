// Tasks as the protocol shows them.
import type { ToolEntry } from "../../contract/definition.js";
import type { JsonObject } from "../../contract/json.js";
import type { Exchange, Outcome } from "../../protocol/exchange.js";
import { inputResponsesOf, stringParam, textsInFilter } from "../../protocol/messages.js";
import { argumentsOf } from "../../protocol/methods.js";
import type { Subscription } from "../../protocol/plugin.js";
import { requireTasks } from "./extension.js";
import type { Tasks } from "./tasks.js";

type Load = () => Promise<Tasks>;

export async function callAsTask(
  load: Load,
  exchange: Exchange,
  tool: ToolEntry,
  params: JsonObject,
): Promise<Outcome> {
  const made = await (await load()).call(tool, argumentsOf(params), exchange);
  return "task" in made ? { ...made.task, resultType: "task" } : { ...made.result };
}

export async function runTaskMethod(load: Load, exchange: Exchange, params: JsonObject): Promise<Outcome> {
  const { method } = exchange.request;
  requireTasks(exchange, method);
  const tasks = await load();
  const task = await tasks.find(stringParam(params, "taskId"), exchange.principal);
  if (method === "tasks/get") return tasks.describe(task);
  if (method === "tasks/cancel") await tasks.cancel(task.id);
  else await tasks.answer(task.id, inputResponsesOf(params));
  return {};
}

export async function followTasks(load: Load, exchange: Exchange, filter: JsonObject): Promise<Subscription> {
  requireTasks(exchange, "Listening to tasks");
  const tasks = await load();
  const taskIds = await tasks.ownedAmong(textsInFilter(filter, "taskIds"), exchange.principal);
  return {
    accepted: taskIds.length > 0 ? { taskIds } : {},
    start(_meta) {
      const tell = (task: JsonObject): void => {
        // A client that lags can still poll.
        if (!exchange.channel?.isCongested) exchange.notify("notifications/tasks", { ...task, _meta });
      };
      const stops = taskIds.map((id) => tasks.follow(id, tell));
      return () => stops.forEach((stop) => stop());
    },
  };
}
