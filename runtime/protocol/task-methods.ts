// The tasks extension of 2026-07-28.
import { RpcCode, RpcError } from "../contract/errors.js";
import { isObject, type JsonObject } from "../contract/json.js";
import type { Exchange } from "./exchange.js";
import { invalidParams, objectParam, stringParam } from "./messages.js";

export const TASKS_EXTENSION = "io.modelcontextprotocol/tasks";
export const TASK_METHODS = new Set(["tasks/get", "tasks/update", "tasks/cancel"]);

export function requireTasks(exchange: Exchange, what: string): void {
  if (exchange.allowsTasks) return;
  const message = `${what} needs a client of 2026-07-28 that declares the extension ${TASKS_EXTENSION}.`;
  throw new RpcError(RpcCode.missingCapability, message, {
    requiredCapabilities: { extensions: { [TASKS_EXTENSION]: {} } },
  });
}

export async function runTaskMethod(exchange: Exchange): Promise<JsonObject> {
  const { method, params } = exchange.request;
  requireTasks(exchange, method);
  const tasks = await exchange.connection.dispatcher.tasks();
  const task = await tasks.find(stringParam(params, "taskId"), exchange.principal);
  if (method === "tasks/get") return tasks.describe(task);
  if (method === "tasks/cancel") await tasks.cancel(task.id);
  else await tasks.answer(task.id, inputResponsesOf(params));
  return {};
}

export function inputResponsesOf(params: JsonObject): JsonObject {
  const responses = objectParam(params, "inputResponses") ?? {};
  if (Object.values(responses).every(isObject)) return responses;
  throw invalidParams('Each member of "inputResponses" must be a result object.');
}
