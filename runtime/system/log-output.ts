import fs from "node:fs";
import util from "node:util";
import { errorMessage, UsageError } from "../contract/errors.js";
import type { Environment } from "../contract/flags.js";
import type { LogOutput } from "../core/log.js";

/** The real stream. `write` is replaced when `process.stderr` itself is diverted into the log. */
export const stderr = { write: (text: string): void => void process.stderr.write(text) };

/** stderr, and `MCP_LOG_FILE` if that is set. */
export function openLogOutput(env: Environment): LogOutput {
  return {
    print: (text) => stderr.write(text),
    unreadBytes: () => process.stderr.writableLength,
    file: env.MCP_LOG_FILE ? openFile(env.MCP_LOG_FILE) : undefined,
    describe: (error) => util.inspect(error, { depth: 4, maxStringLength: null, breakLength: Infinity }),
  };
}

function openFile(path: string): LogOutput["file"] {
  try {
    const descriptor = fs.openSync(path, "a", 0o600);
    return { append: (lines) => fs.appendFileSync(descriptor, lines), close: () => fs.closeSync(descriptor) };
  } catch (error) {
    throw new UsageError(`MCP_LOG_FILE cannot be written: ${errorMessage(error)}`);
  }
}
