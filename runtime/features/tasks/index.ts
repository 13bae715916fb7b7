// The tasks extension of 2026-07-28: calls that outlast their request.
import { isHidden } from "../../contract/definition.js";
import type { FlagSet } from "../../contract/flags.js";
import { lazy } from "../../contract/lazy.js";
import type { Caller } from "../../core/caller.js";
import type { Calls } from "../../core/pipeline/calls.js";
import type { Core } from "../../core/core.js";
import { mayUse } from "../../core/scopes.js";
import type { Stage } from "../../core/pipeline/stage.js";
import { stringParam } from "../../protocol/messages.js";
import type { Plugin } from "../../protocol/http/plugin.js";
import type { MethodStage } from "../../protocol/plugin.js";
import { STATELESS_REVISION } from "../../protocol/revisions.js";
import { requireTasks, TASKS_EXTENSION } from "./extension.js";
import type { TaskLimits, TaskStore } from "./task.js";
import type { TaskCaller } from "./task-caller.js";
import type { Tasks } from "./tasks.js";

const DEFAULT_LIMITS: TaskLimits = { maxTasks: 10_000, maxTaskBytes: 256 * 1024 * 1024, taskTtlSeconds: 3600 };
const METHODS = ["tasks/get", "tasks/update", "tasks/cancel"];

export const taskFlags: FlagSet<object> = {
  flags: [
    {
      name: "task-ttl",
      value: "SECONDS",
      limit: "taskTtlSeconds",
      help: "Keep a task this long once it ends or waits for an answer (3600)",
    },
    { name: "max-tasks", value: "N", limit: "maxTasks", help: "The most tasks in memory, or in the queue (10000)" },
    {
      name: "max-task-bytes",
      value: "N",
      limit: "maxTaskBytes",
      help: "The most that tasks take together (268435456)",
    },
  ],
};

/** `sharedStore` gives nothing for a server that runs alone. */
export function tasks(
  core: Pick<Core, "catalog" | "log" | "records">,
  options: { limits?: Partial<TaskLimits> },
  calls: () => Promise<Calls>,
  sharedStore: () => TaskStore | undefined,
): Plugin {
  const { catalog } = core;
  const limits = { ...DEFAULT_LIMITS, ...options.limits };
  let loaded: Tasks | undefined;
  const load = lazy(async () => {
    const [{ Tasks }, { tool }] = await Promise.all([import("./tasks.js"), calls()]);
    return (loaded = new Tasks(core, limits, tool, sharedStore()));
  });
  const plugin: Plugin = {
    context: () => ({ startTask: (call) => async () => starterOf(call.caller)?.(call, false) }),
    nameParameters: Object.fromEntries(METHODS.map((method) => [method, "taskId"])),
    subscribe: async (exchange, filter) =>
      filter.taskIds === undefined ? undefined : (await import("./methods.js")).followTasks(load, exchange, filter),
  };
  if (![...catalog.tools.values()].some((tool) => tool.hints.includes("long-running") && !isHidden(tool)))
    return plugin;

  const callTool: MethodStage = (exchange, params, next) => {
    const tool = catalog.tool(stringParam(params, "name"), exchange.principal);
    // A caller who lacks a scope is told that first, by the pipeline.
    if (tool.task?.required && mayUse(exchange.principal, tool)) requireTasks(exchange, tool.name);
    if (!tool.hints.includes("long-running") || !exchange.hasExtension(TASKS_EXTENSION)) return next(exchange, params);
    return import("./methods.js").then(({ callAsTask }) => callAsTask(load, exchange, tool, params));
  };
  // The older revisions have other methods by these names.
  const runMethod: MethodStage = (exchange, params, next) =>
    exchange.revision === STATELESS_REVISION
      ? import("./methods.js").then(({ runTaskMethod }) => runTaskMethod(load, exchange, params))
      : next(exchange, params);
  return {
    ...plugin,
    extensions: [TASKS_EXTENSION],
    methods: { "tools/call": callTool, ...Object.fromEntries(METHODS.map((method) => [method, runMethod])) },
    stages: {
      handler: (tool) =>
        tool.hints.includes("long-running") &&
        tool.task?.start !== "manual" &&
        becomeTask(!catalog.isTiedToProcess(tool)),
    },
    // A shared queue may hold tasks that other replicas accepted.
    async http() {
      if (sharedStore()) await load();
    },
    background: {
      stop: () => loaded?.leaveQueue(),
      drain: async () => loaded?.drain(),
      abandon: () => loaded?.abandonAll(),
    },
  };
}

function becomeTask(mayQueue: boolean): Stage<unknown> {
  return async (call, next) => {
    await starterOf(call.caller)?.(call, mayQueue);
    return next(call);
  };
}

function starterOf(caller: Caller): TaskCaller["startTask"] {
  return (caller as Partial<TaskCaller>).startTask;
}
