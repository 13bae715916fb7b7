import type { Principal } from "../contract/principal.js";
import { type Caller, type Capability, LOG_LEVELS, type LogLevel, type Question } from "../core/caller.js";
import { Cancellation } from "../core/cancellation.js";
import type { Awaitable } from "../contract/lazy.js";
import { isObject, type JsonObject } from "../contract/json.js";
import type { SessionState } from "../core/session.js";
import type { Connection } from "./connection.js";
import type { Dispatcher } from "./dispatcher.js";
import { type Channel, isRequestId, type Request, serialise } from "./messages.js";

/** A result, or the members of one that are JSON text already. */
export type Outcome = JsonObject | string;

/** One request from its arrival to its reply. Each kind of revision has a subclass, which holds all that differs. */
export abstract class Exchange implements Caller {
  readonly cancellation = new Cancellation();
  readonly dispatcher: Dispatcher;
  abstract readonly revision: string;
  abstract readonly session: SessionState | undefined;
  /** The least level that the client wants sent, or undefined if it has not asked for messages. */
  protected abstract readonly logLevel: LogLevel | undefined;

  constructor(
    readonly connection: Connection,
    readonly request: Request,
    public channel: Channel | undefined,
    /** A session outlasts its tokens, so each request brings its own scopes. */
    readonly principal: Principal,
  ) {
    this.dispatcher = connection.dispatcher;
  }

  abstract supports(capability: Capability): boolean;
  abstract ask(question: Question): Promise<unknown>;
  /** Runs the request's method, and gives its result as JSON text. */
  abstract answer(): Promise<string>;

  /** The method as the protocol itself has it under this revision. */
  abstract runOwnMethod(params: JsonObject): Awaitable<Outcome>;

  /** Whether the client has declared an extension for this request. */
  abstract hasExtension(name: string): boolean;

  get meta(): JsonObject | undefined {
    const meta = this.request.params._meta;
    return isObject(meta) ? meta : undefined;
  }

  progress(progress: number, total: number | undefined, message: string | undefined): void {
    const progressToken = this.meta?.progressToken;
    // A later report replaces this one, so a slow reader loses nothing by missing it.
    if (isRequestId(progressToken) && this.channel?.isCongested === false) {
      this.notify("notifications/progress", { progressToken, progress, total, message });
    }
  }

  log(level: LogLevel, data: string): boolean {
    if (this.logLevel === undefined) return false;
    if (LOG_LEVELS.indexOf(level) < LOG_LEVELS.indexOf(this.logLevel)) return true;
    if (!this.channel || this.channel.isCongested) return false;
    this.notify("notifications/message", { level, data });
    return true;
  }

  notify(method: string, params: JsonObject): void {
    this.channel?.send(serialise({ jsonrpc: "2.0", method, params }, params));
  }
}
