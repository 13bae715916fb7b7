import { isInterruption, isToolError } from "../contract/errors.js";
import type { Log } from "../core/log.js";
import { stderr as realStderr } from "../system/log-output.js";

/** A clean-up that hangs must not keep a process that its host or its user has left. */
export const CLEAN_UP_LIMIT_MS = 5000;

/** Keeps handlers' mistakes from ending the process, and sends all that they print through the operator's log. */
export function guardProcess(log: Log): void {
  // Stack traces then name the handlers' own files and lines.
  process.setSourceMapsEnabled(true);
  process.on("unhandledRejection", (reason) => {
    // A question or a write that a handler left running fails in these ways once its call is over.
    if (!isInterruption(reason))
      log.failure(isToolError(reason) ? "handler.late-error" : "handler.unhandled-rejection", reason);
  });
  process.on("uncaughtException", (error) => log.failure("handler.uncaught-exception", error));

  const { stderr, stdout } = process;
  realStderr.write = stderr.write.bind(stderr);
  // With no reader left, logging that failure would fail again.
  stderr.on("error", () => {});
  const write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
    log.printed(typeof chunk === "string" ? chunk : Buffer.from(chunk).toString());
    const done = rest.find((parameter) => typeof parameter === "function");
    if (done) process.nextTick(done);
    return true;
  };
  stderr.write = write;
  stdout.write = write;
}
