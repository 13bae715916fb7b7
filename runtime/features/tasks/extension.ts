import { RpcCode, RpcError } from "../../contract/errors.js";
import type { Exchange } from "../../protocol/exchange.js";

export const TASKS_EXTENSION = "io.modelcontextprotocol/tasks";

export function requireTasks(exchange: Exchange, what: string): void {
  if (exchange.hasExtension(TASKS_EXTENSION)) return;
  const message = `${what} needs a client of 2026-07-28 that declares the extension ${TASKS_EXTENSION}.`;
  throw new RpcError(RpcCode.missingCapability, message, {
    requiredCapabilities: { extensions: { [TASKS_EXTENSION]: {} } },
  });
}
