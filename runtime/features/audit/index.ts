import { lazy } from "../../contract/lazy.js";
import type { CallKind, CallRecord } from "../../core/call-record.js";
import type { Core } from "../../core/core.js";
import type { Plugin } from "../../protocol/http/plugin.js";
import type { MethodStage } from "../../protocol/plugin.js";
import type { HookParts } from "../../core/hooks.js";

/** A log line for each call of a tool. On stdio, where hosts show the log to people, it has to be asked for. */
export function auditLog({ log, records }: Pick<Core, "log" | "records">): Plugin {
  const write = ({ kind, id, name, caller, outcome, ms }: CallRecord): void => {
    if (kind === "tool")
      log.writeSoon("info", "call", { caller: caller.principal.id, tool: name, outcome, ms, id, ...caller.logFields });
  };
  if (log.isDebugging || log.hasFile) records.on(write);
  return {
    opening({ transport }) {
      if (transport !== "stdio") records.on(write);
    },
  };
}

/** The author's `server.audit`. */
export function auditHook(core: HookParts & Pick<Core, "definition" | "log" | "records" | "lifecycle">): Plugin {
  const hook = core.definition.audit;
  if (!hook) return {};
  const load = lazy(async () => new (await import("./auditor.js")).Auditor(core, hook, tell));
  function tell(record: CallRecord): void {
    const telling = load().then((auditor) => auditor.tell(record));
    core.lifecycle.finishLater(
      telling.catch((error: unknown) => core.log.failure("audit.failed", error, { id: record.id })),
    );
  }
  core.records.on(tell);
  const watching =
    (kind: CallKind): MethodStage =>
    async (exchange, params, next) =>
      (await load()).watch(kind, kind === "resource" ? params.uri : params.name, exchange, async () =>
        next(exchange, params),
      );
  return {
    stages: { outer: async (call, next) => (await load()).enter(call, next) },
    methods: {
      "tools/call": watching("tool"),
      "resources/read": watching("resource"),
      "prompts/get": watching("prompt"),
    },
  };
}
