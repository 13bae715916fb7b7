import type { Core } from "../../core/core.js";
import type { CallRecord } from "../../core/call-record.js";
import type { Plugin } from "../../protocol/http/plugin.js";

/** A log line for each call. On stdio, where hosts show the log to people, it has to be asked for. */
export function audit({ log, records }: Pick<Core, "log" | "records">): Plugin {
  const write = ({ name, caller, outcome, ms }: CallRecord): void =>
    log.writeSoon("info", "call", { caller: caller.principal.id, tool: name, outcome, ms, ...caller.logFields });
  if (log.isDebugging || log.hasFile) records.on(write);
  return {
    opening({ transport }) {
      if (transport !== "stdio") records.on(write);
    },
  };
}
