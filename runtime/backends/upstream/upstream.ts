import { AsyncLocalStorage } from "node:async_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import type { Content } from "../../contract/content.js";
import { callOf } from "../../core/pipeline/context.js";
import type { Spawn } from "../../pool/workers.js";
import { ToolError } from "../../contract/errors.js";
import type { JsonObject } from "../../contract/json.js";
import { LONGEST_TIMER_MS } from "../../core/options.js";
import { MASK, type Secrets } from "../../core/secrets.js";
import { didYouMean } from "../../contract/suggest.js";
import { type Connection, causeOf, connect, type UpstreamTarget } from "./connect.js";
import { secretsAmong } from "./masked-values.js";
import { UpstreamRequest } from "./request.js";

const LONGEST_BACK_OFF_MS = 30_000;
/** A shorter back-off is waited out, and a longer one is reported. */
const LONGEST_WAIT_MS = 2000;

export interface UpstreamTool {
  name: string;
  title?: string;
  description?: string;
  inputSchema: JsonObject;
  outputSchema?: JsonObject;
  annotations?: JsonObject;
}

export interface UpstreamResult {
  content: Content[];
  structuredContent?: JsonObject;
  isError?: boolean;
}

/** The bearer token for the call behind each `ctx`. It is no parameter, since the class is public. */
export const upstreamTokens = new WeakMap<object, string>();

/** The key of a method that is no part of the public class. */
export const READ = Symbol("read");

/** Another MCP server. It is connected at first use, and again after it has died. No call is ever sent twice. */
export class Upstream {
  /** Told when it connects, disconnects or changes its tools. */
  onChange: () => void = () => {};
  /** Undefined while it is not connected. */
  toolCount: number | undefined;
  readonly #secrets: Secrets;
  readonly #requests = new Set<UpstreamRequest>();
  readonly #caller = new AsyncLocalStorage<UpstreamRequest>();
  #attempt: { connection: Promise<Connection>; stop: AbortController } | undefined;
  #tools: UpstreamTool[] | undefined;
  /** For what belongs to no one call: connecting, listing and leaving. */
  #latestToken: string | undefined;

  #failures = { count: 0, at: 0, message: "" };

  constructor(
    readonly name: string,
    private readonly target: UpstreamTarget,
    private readonly spawn: Spawn,
  ) {
    this.#secrets = secretsAmong("url" in target ? target.headers : target.env);
  }

  /** Every page of its list, as it is now. */
  async tools(): Promise<UpstreamTool[]> {
    return this.#list(await this.#connect());
  }

  /** The name that it gives itself. */
  async serverName(): Promise<string | undefined> {
    return (await this.#connect()).client.getServerVersion()?.name;
  }

  /** @internal */
  async [READ]<Data extends object>(read: (client: Connection["client"]) => Promise<Data>): Promise<Data> {
    const connection = await this.#connect();
    return this.#secrets.redact(await read(connection.client).catch((error: unknown) => this.#lost(connection, error)));
  }

  /** Progress, questions and cancellation pass between that server and the caller behind `ctx`. */
  async call(ctx: object, tool: string, args: JsonObject, timeoutSeconds?: number): Promise<UpstreamResult> {
    const call = callOf(ctx);
    if (call.mayWrite && call.session.maskedSecrets && JSON.stringify(args).includes(MASK)) {
      const message = `The arguments hold ${MASK}, which stood for a secret in an earlier result, and would be written in its place. Nothing was sent. Change only the text around it.`;
      throw new ToolError(message, { code: "would-lose-secret" });
    }
    const token = (this.#latestToken = upstreamTokens.get(ctx));
    if (timeoutSeconds !== undefined && !call.deadline) call.startDeadline(timeoutSeconds);
    const connection = await this.#connect();
    const isKnown = (tools: readonly UpstreamTool[] | undefined): boolean =>
      tools?.some(({ name }) => name === tool) === true;
    const tools = isKnown(this.#tools) ? this.#tools! : await this.#list(connection);
    if (!isKnown(tools)) {
      const names = tools.map(({ name }) => name);
      throw new ToolError(
        `${this.name} has no tool "${tool}".${didYouMean(tool, names) || ` It has: ${names.slice(0, 40).join(", ")}.`}`,
        { code: "unknown-tool" },
      );
    }
    call.throwIfEnded();
    const key = JSON.stringify([tool, args, token]);
    const paused = [...this.#requests].find(
      (request) => request.key === key && !request.call && !request.abort.signal.aborted,
    );
    const request =
      paused ??
      this.#send(connection, new UpstreamRequest(key, token), { name: tool, arguments: args, _meta: call.propagated });
    const result = (await request.resultFor(call)) as UpstreamResult;
    const masked = this.#secrets.redact(result);
    if (masked !== result || call.secrets.redact(result) !== result)
      (call.session.maskedSecrets ??= new Set()).add(this.#secrets);
    return masked;
  }

  /** Stops its whole process tree. Resolves with whether there was anything to stop. */
  async close(): Promise<boolean> {
    const attempt = this.#attempt;
    this.#forget(attempt);
    this.#failures.count = 0;
    attempt?.stop.abort();
    await attempt?.connection.then(
      (connection) => connection.close(),
      () => {},
    );
    return attempt !== undefined;
  }

  #send(
    connection: Connection,
    request: UpstreamRequest,
    params: { name: string; arguments: JsonObject; _meta?: JsonObject },
  ): UpstreamRequest {
    const onprogress = ({ progress, total, message }: { progress: number; total?: number; message?: string }): void =>
      request.call?.feedback.progress(progress, total, message && this.#secrets.mask(message));
    const options = { signal: request.abort.signal, timeout: LONGEST_TIMER_MS, onprogress };
    this.#requests.add(request);
    request.outcome = this.#caller
      .run(request, () => connection.client.callTool(params, options))
      .then(
        (result) => {
          this.#failures.count = 0;
          return result;
        },
        (error: unknown) =>
          isRefusal(error)
            ? { isError: true, content: [{ type: "text", text: causeOf(error) }] }
            : this.#lost(connection, error, request.abort.signal),
      )
      .finally(() => this.#requests.delete(request));
    request.outcome.catch(() => {});
    return request;
  }

  async #list(connection: Connection): Promise<UpstreamTool[]> {
    const { client } = connection;
    const listing = client.getServerCapabilities()?.tools
      ? client.listTools(undefined, { cacheMode: "refresh" })
      : Promise.resolve({ tools: [] });
    const { tools } = await listing.catch((error: unknown) => this.#lost(connection, error));
    this.#tools = this.#secrets.redact({ tools }).tools;
    if (this.#attempt && this.toolCount !== tools.length) {
      this.toolCount = tools.length;
      this.onChange();
    }
    return this.#tools;
  }

  /** Racing calls share one attempt. */
  #connect(): Promise<Connection> {
    if (this.#attempt) return this.#attempt.connection;
    const { count, at, message } = this.#failures;
    const wait = count < 2 ? 0 : at + Math.min(250 * 2 ** (count - 1), LONGEST_BACK_OFF_MS) - Date.now();
    if (wait > LONGEST_WAIT_MS)
      throw this.#failure(
        `${this.name} keeps failing, and is not tried again for ${Math.ceil(wait / 1000)} s. ${message}`,
      );
    const stop = new AbortController();
    const attempt = { stop, connection: this.#caller.exit(() => this.#open(wait, stop.signal)) };
    this.#attempt = attempt;
    attempt.connection.then(
      (connection) => connection.closed.then(() => this.#forget(attempt, `It was lost.${connection.exitDetails()}`)),
      (error: Error) => this.#forget(attempt, error.message),
    );
    return attempt.connection;
  }

  async #open(wait: number, signal: AbortSignal): Promise<Connection> {
    const events = {
      token: () => this.#caller.getStore()?.token ?? this.#latestToken,
      // On stdio the older revisions do not say which call a question belongs to.
      asked: (method: string, params: JsonObject) =>
        (this.#caller.getStore() ?? [...this.#requests].at(-1))?.ask(method, this.#secrets.redact(params)) ??
        Promise.reject(new Error("No call is under way.")),
      toolsChanged: () => void this.#attempt?.connection.then((connection) => this.#list(connection)).catch(() => {}),
    };
    try {
      if (wait > 0) await sleep(wait, undefined, { signal });
      return await connect(this.target, this.spawn, events, signal);
    } catch (error) {
      throw this.#failure(
        signal.aborted
          ? `${this.name} was disconnected while it started.`
          : `${this.name} did not start: ${(error as Error).message}`,
      );
    }
  }

  #forget(attempt: object | undefined, failure?: string): void {
    if (!attempt || this.#attempt !== attempt) return;
    if (failure !== undefined) this.#failures = { count: this.#failures.count + 1, at: Date.now(), message: failure };
    this.#attempt = this.#tools = this.toolCount = undefined;
    this.onChange();
  }

  /** After a failure of the way there, the next call gets a new connection. */
  async #lost(connection: Connection, error: unknown, cancelled?: AbortSignal): Promise<never> {
    cancelled?.throwIfAborted();
    if (isRefusal(error)) throw this.#failure(`${this.name} answered with an error: ${causeOf(error)}.`);
    await connection.close();
    throw this.#failure(
      `${this.name} was lost: ${causeOf(error)}. The request may have run, and is not sent again. The next one reconnects.${connection.exitDetails()}`,
    );
  }

  #failure(message: string): ToolError {
    return new ToolError(this.#secrets.mask(message), { code: "upstream-failed" });
  }
}

/** The server itself answered, with a JSON-RPC error. The SDK's own failures have words for codes. */
function isRefusal(error: unknown): boolean {
  return (
    error instanceof Error && typeof (error as { code?: unknown }).code === "number" && error.name !== "AbortError"
  );
}
