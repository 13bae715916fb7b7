import { errorMessage, UsageError } from "../contract/errors.js";
import type { Environment } from "../contract/flags.js";
import type { JsonObject } from "../contract/json.js";
import type { Secrets } from "./secrets.js";

const LEVELS = ["debug", "info", "warn", "error"] as const;

export type OperatorLevel = (typeof LEVELS)[number];

export interface LogOutput {
  /** Where people read. */
  print(text: string): void;
  /** What has been printed and not yet read. */
  unreadBytes?(): number;
  /** Takes JSON lines alone. */
  file?: { append(lines: string): void; close(): void };
  /** An exception with its stack and its cause. */
  describe(error: unknown): string;
}

/** The operator's log, as JSON lines. All that it writes is masked here. */
export class Log {
  readonly #secrets: Secrets;
  readonly #threshold: number;
  readonly #output: LogOutput;
  #file: LogOutput["file"];
  #batch = "";
  #dropped = 0;

  constructor(
    env: Environment,
    secrets: Secrets,
    open: (env: Environment) => LogOutput,
    private readonly maxUnreadBytes = Infinity,
  ) {
    this.#secrets = secrets.extend();
    const level = (env.MCP_LOG_LEVEL || "info").toLowerCase().replace(/^warning$/, "warn");
    this.#threshold = LEVELS.indexOf(level as OperatorLevel);
    if (this.#threshold < 0) throw new UsageError(`MCP_LOG_LEVEL is "${level}". Use one of: ${LEVELS.join(", ")}.`);
    this.#output = open(env);
    this.#file = this.#output.file;
  }

  get isDebugging(): boolean {
    return this.#threshold === 0;
  }

  get hasFile(): boolean {
    return this.#file !== undefined;
  }

  /** Masks a value in the log alone. For one that callers know already, masking results would only spoil them. */
  conceal(secret: string | undefined): void {
    this.#secrets.add(secret ?? "");
  }

  write(level: OperatorLevel, event: string, fields: JsonObject = {}): void {
    if (LEVELS.indexOf(level) >= this.#threshold) this.#send(this.#line(level, event, fields));
  }

  /** For an event that comes with every call. The lines of one turn of the event loop share a write. */
  writeSoon(level: OperatorLevel, event: string, fields: JsonObject): void {
    if (LEVELS.indexOf(level) < this.#threshold) return;
    if (this.#batch === "") setImmediate(() => this.#flush());
    this.#batch += this.#line(level, event, fields);
  }

  /** Text that a handler printed stays as it is where people read it. */
  printed(text: string): void {
    this.#print(this.#secrets.mask(text));
    if (this.#file) this.#append(this.#line("info", "console", { text }));
  }

  /** Records an unexpected exception, and returns the reference that the client is given in its place. */
  failure(event: string, error: unknown, fields: JsonObject = {}): string {
    const reference = Math.random().toString(16).slice(2, 10);
    this.write("error", event, { ...fields, reference, error: this.#output.describe(error) });
    return reference;
  }

  close(): void {
    this.#flush();
    this.#file?.close();
    this.#file = undefined;
  }

  #flush(): void {
    const lines = this.#batch;
    this.#batch = "";
    if (lines !== "") this.#send(lines);
  }

  #line(level: OperatorLevel, event: string, fields: JsonObject): string {
    return `${JSON.stringify(this.#secrets.redact({ time: timeNow(), level, event, ...fields }))}\n`;
  }

  #send(lines: string): void {
    this.#print(lines);
    this.#append(lines);
  }

  /** With nobody reading, memory would grow for ever. The file still gets every line. */
  #print(text: string): void {
    const unread = this.#output.unreadBytes?.() ?? 0;
    if (unread > (this.#dropped > 0 ? this.maxUnreadBytes / 2 : this.maxUnreadBytes)) {
      this.#dropped += Math.max(1, text.split("\n").length - 1);
      return;
    }
    const lines = this.#dropped;
    this.#dropped = 0;
    if (lines > 0)
      this.#send(this.#line("warn", "log.dropped", { lines, message: "stderr was not read (--max-log-bytes)." }));
    this.#output.print(text);
  }

  #append(lines: string): void {
    try {
      this.#file?.append(lines);
    } catch (error) {
      // A full disk must not fail calls.
      this.close();
      this.write("error", "log.file-failed", { error: errorMessage(error) });
    }
  }
}

let latest = { at: 0, text: "" };

/** Writing a date costs more than the rest of a call's line, and a busy server logs many in a millisecond. */
function timeNow(): string {
  const at = Date.now();
  if (at !== latest.at) latest = { at, text: new Date(at).toISOString() };
  return latest.text;
}
