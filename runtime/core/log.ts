import fs from "node:fs";
import util from "node:util";
import { errorMessage, UsageError } from "../contract/errors.js";
import type { JsonObject } from "../contract/json.js";
import type { Secrets } from "./secrets.js";

const LEVELS = ["debug", "info", "warn", "error"] as const;
export type OperatorLevel = (typeof LEVELS)[number];

/** The operator's log: JSON lines on stderr, and in `MCP_LOG_FILE` if that is set. */
export class Log {
  /** Replaced when `process.stderr` itself is diverted into this log. */
  writeStderr: (text: string) => void = (text) => void process.stderr.write(text);
  readonly #secrets: Secrets;
  readonly #threshold: number;
  #file: number | undefined;
  #auditLines = "";

  constructor(env: Readonly<Record<string, string | undefined>>, secrets: Secrets) {
    this.#secrets = secrets;
    const level = (env.MCP_LOG_LEVEL || "info").toLowerCase().replace(/^warning$/, "warn");
    this.#threshold = LEVELS.indexOf(level as OperatorLevel);
    if (this.#threshold < 0) throw new UsageError(`MCP_LOG_LEVEL is "${level}". Use one of: ${LEVELS.join(", ")}.`);
    try {
      if (env.MCP_LOG_FILE) this.#file = fs.openSync(env.MCP_LOG_FILE, "a", 0o600);
    } catch (error) {
      throw new UsageError(`MCP_LOG_FILE cannot be written: ${errorMessage(error)}`);
    }
  }

  get isDebugging(): boolean {
    return this.#threshold === 0;
  }

  write(level: OperatorLevel, event: string, fields: JsonObject = {}): void {
    if (LEVELS.indexOf(level) < this.#threshold) return;
    const line = this.#line(level, event, fields);
    this.writeStderr(line);
    this.#append(line);
  }

  /** The lines of one turn of the event loop share a write. */
  audit(fields: JsonObject): void {
    if (this.#threshold > LEVELS.indexOf("info")) return;
    if (this.#auditLines === "") setImmediate(() => this.#flushAudit());
    this.#auditLines += this.#line("info", "call", fields);
  }

  /** Text that a handler printed stays as it is on stderr, where people read it. */
  printed(text: string): void {
    this.writeStderr(this.#secrets.mask(text));
    if (this.#file !== undefined) this.#append(this.#line("info", "console", { text }));
  }

  /** Records an unexpected exception, and returns the reference that the client is given in its place. */
  failure(event: string, error: unknown, fields: JsonObject = {}): string {
    const reference = Math.random().toString(16).slice(2, 10);
    const record = util.inspect(error, { depth: 4, maxStringLength: null, breakLength: Infinity });
    this.write("error", event, { ...fields, reference, error: record });
    return reference;
  }

  close(): void {
    this.#flushAudit();
    if (this.#file !== undefined) fs.closeSync(this.#file);
    this.#file = undefined;
  }

  #flushAudit(): void {
    const lines = this.#auditLines;
    if (lines === "") return;
    this.#auditLines = "";
    this.writeStderr(lines);
    this.#append(lines);
  }

  #line(level: OperatorLevel, event: string, fields: JsonObject): string {
    return `${this.#secrets.stringify({ time: new Date().toISOString(), level, event, ...fields })}\n`;
  }

  #append(line: string): void {
    if (this.#file === undefined) return;
    try {
      fs.appendFileSync(this.#file, line);
    } catch (error) {
      // A full disk must not fail calls.
      this.close();
      this.write("error", "log.file-failed", { error: errorMessage(error) });
    }
  }
}
