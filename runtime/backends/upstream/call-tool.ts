// One call of another server's tool. One that runs only as a task is followed to its end, so that any client can use it.
import { setTimeout as sleep } from "node:timers/promises";
import type { Client, RequestOptions, StandardSchemaV1, Tool } from "@modelcontextprotocol/client";
import { RpcCode } from "../../contract/errors.js";
import { isObject, type JsonObject } from "../../contract/json.js";
import { CAPABILITIES, isRefusal } from "./connect.js";
import { HttpRefusal } from "./http-replies.js";

const HEADER_MISMATCH = -32020;
const TASKS_EXTENSION = "io.modelcontextprotocol/tasks";
const TAKES_TASKS = {
  "io.modelcontextprotocol/clientCapabilities": { ...CAPABILITIES, extensions: { [TASKS_EXTENSION]: {} } },
};
const ID_MS = 5000;
const POLL_MS = { first: 50, usual: 1000, longest: 30_000 };

/** The SDK has no schemas for tasks. */
const ANY_RESULT: StandardSchemaV1<unknown, JsonObject> = {
  "~standard": { version: 1, vendor: "toolwright", validate: (value) => ({ value: isObject(value) ? value : {} }) },
};

export interface ToolCall {
  client: Client;
  tool: { name: string; inputSchema: JsonObject; execution?: JsonObject };
  params: { name: string; arguments: JsonObject; _meta?: JsonObject };
  options: RequestOptions & { signal: AbortSignal };
  ask(method: string, params: JsonObject): Promise<unknown>;
}

export async function callTool(call: ToolCall): Promise<JsonObject> {
  const { client, tool, params, options } = call;
  if (tool.execution?.taskSupport === "required" && client.getProtocolEra() !== "modern") return asOlderTask(call);
  try {
    // Given the output schema, the SDK would turn a result that does not fit into a failure, though the call has run.
    const toolDefinition = { name: tool.name, inputSchema: tool.inputSchema } as Tool;
    return await client.callTool(params, { ...options, toolDefinition });
  } catch (error) {
    // Both refusals come before anything has run. Tasks are not offered at first, since they carry no progress.
    if (!isRefusal(error)) throw error;
    if (error.code === HEADER_MISMATCH && client.getProtocolEra() === "modern") return client.callTool(params, options);
    if (error.code !== RpcCode.missingCapability || !JSON.stringify(error.data ?? "").includes(TASKS_EXTENSION))
      throw error;
    return asTask(call);
  }
}

/** By the extension of 2026-07-28. */
async function asTask(call: ToolCall): Promise<JsonObject> {
  const { client, params, options } = call;
  const send = (method: string, given: JsonObject, own: RequestOptions = options): Promise<JsonObject> =>
    client.request({ method, params: { ...given, _meta: { ...params._meta, ...TAKES_TASKS } } }, ANY_RESULT, own);
  const made = await send("tools/call", params, outlasting(options));
  if (made.resultType !== "task") return made;
  const { taskId } = made;
  const asked = new Set<string>();
  return follow(
    async () => {
      const task = await poll(call, options.signal, async () => {
        const state = await send("tasks/get", { taskId });
        for (const [key, question] of Object.entries(isObject(state.inputRequests) ? state.inputRequests : {})) {
          if (asked.has(key) || !isObject(question)) continue;
          asked.add(key);
          const answer = await call.ask(String(question.method), question.params as JsonObject);
          await send("tasks/update", { taskId, inputResponses: { [key]: answer } });
        }
        return state;
      });
      if (task.status === "completed" && isObject(task.result)) return task.result;
      const said = isObject(task.error) ? task.error.message : task.statusMessage;
      const text = `The task ended as ${String(task.status)}.${typeof said === "string" ? ` ${said}` : ""}`;
      return { isError: true, content: [{ type: "text", text }] };
    },
    () => send("tasks/cancel", { taskId }, {}),
  );
}

/** By 2025-11-25, where `tasks/result` waits for the end and brings the task's questions. */
async function asOlderTask(call: ToolCall): Promise<JsonObject> {
  const { client, params, options } = call;
  const making = { method: "tools/call", params: { ...params, task: {} } };
  const made = await client.request(making, ANY_RESULT, outlasting(options));
  if (!isObject(made.task)) return made;
  const { taskId } = made.task;
  const send = (method: string, own?: RequestOptions): Promise<JsonObject> =>
    client.request({ method, params: { taskId } }, ANY_RESULT, own);
  const over = new AbortController();
  poll(call, over.signal, () => send("tasks/get")).catch(() => {});
  return follow(
    () => send("tasks/result", options),
    () => send("tasks/cancel"),
  ).finally(() => over.abort());
}

/** Only its id can cancel a task, so the request that makes one is given time to bring that. */
function outlasting(options: ToolCall["options"]): RequestOptions {
  const { signal } = options;
  signal.throwIfAborted();
  const late = new AbortController();
  signal.addEventListener("abort", () => setTimeout(() => late.abort(signal.reason), ID_MS).unref());
  return { ...options, signal: late.signal };
}

/** A task that nobody waits for any more is cancelled. */
async function follow(wait: () => Promise<JsonObject>, cancel: () => Promise<unknown>): Promise<JsonObject> {
  try {
    return await wait();
  } catch (cause) {
    await cancel().catch(() => {});
    // The task has started, so this must not pass for a request that was turned away.
    throw cause instanceof HttpRefusal ? new Error("its task could not be followed", { cause }) : cause;
  }
}

/** Resolves with the task as it ended. Each new status message counts as progress. */
async function poll({ options }: ToolCall, signal: AbortSignal, look: () => Promise<JsonObject>): Promise<JsonObject> {
  let [told, progress] = ["", 0];
  for (let pause = POLL_MS.first; ; ) {
    await sleep(pause, undefined, { signal });
    const task = await look().catch((error: unknown) => {
      if (error instanceof HttpRefusal && [429, 502, 503, 504].includes(error.status)) return { status: "working" };
      throw error;
    });
    if (task.status !== "working" && task.status !== "input_required") return task;
    const { statusMessage: message, pollIntervalMs, pollInterval } = task as JsonObject;
    if (typeof message === "string" && message !== told)
      options.onprogress?.({ progress: ++progress, message: (told = message) });
    pause = Math.min(Math.max(Number(pollIntervalMs ?? pollInterval) || POLL_MS.usual, POLL_MS.first), POLL_MS.longest);
  }
}
