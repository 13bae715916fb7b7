// Keeps one working connection to a server: makes it when it is needed, and replaces it when it is dead, stuck or expired.
import { setTimeout as sleep } from "node:timers/promises";
import { isToolError, ToolError } from "../../contract/errors.js";
import type { Secrets } from "../../core/secrets.js";
import { type Connection, causeOf, isRefusal } from "./connect.js";
import { HttpRefusal } from "./http-replies.js";

const LONGEST_BACK_OFF_MS = 30_000;
/** A shorter back-off is waited out, and a longer one is reported. */
const LONGEST_WAIT_MS = 2000;
/** The SDK's codes for a reply that came, and so says nothing against the connection. */
const BAD_REPLIES = new Set<unknown>(["INVALID_RESULT", "UNSUPPORTED_RESULT_TYPE"]);

const codeOf = (error: unknown): unknown => (error as { code?: unknown } | undefined)?.code;

interface Attempt {
  connection: Promise<Connection>;
  stop: AbortController;
  /** How many requests are under way on it. */
  users: number;
  wasStuck?: boolean;
}

export class Connector {
  #current: Attempt | undefined;
  /** No new request goes to these. Each is closed when its last one has ended. */
  readonly #retired = new Set<Attempt>();
  #failures = { count: 0, at: 0, message: "" };

  constructor(
    private readonly name: string,
    private readonly secrets: Secrets,
    private readonly open: (stop: AbortSignal) => Promise<Connection>,
    private readonly onDisconnect: () => void,
  ) {}

  get isOpen(): boolean {
    return this.#current !== undefined;
  }

  /** Throws the server's own JSON-RPC errors as they are, and all other failures as `ToolError`s. */
  async use<T>(work: (connection: Connection) => Promise<T>, cancelled?: AbortSignal, isRepeat = false): Promise<T> {
    const attempt = this.#connect();
    const connection = await attempt.connection;
    attempt.users++;
    try {
      return await work(connection);
    } catch (error) {
      cancelled?.throwIfAborted();
      if (isRefusal(error) || isToolError(error)) throw error;
      if (BAD_REPLIES.has(codeOf(error)))
        throw this.failure(
          `${this.name} sent a reply that cannot be used: ${causeOf(error)}. The request may have run.`,
        );
      if (!(error instanceof HttpRefusal)) throw await this.#lose(attempt, connection, error);
      if (error.isSessionGone) this.#retire(attempt);
      if (!error.isSessionGone || isRepeat) {
        const effect = error.status >= 500 ? " The request may have run, and is not sent again." : "";
        throw this.failure(`${this.name} answered with ${causeOf(error)}.${effect}`);
      }
    } finally {
      if (--attempt.users === 0 && this.#retired.delete(attempt)) void connection.close();
    }
    return this.use(work, cancelled, true);
  }

  /** A call has gone through, so earlier failures no longer count. */
  noteSuccess(): void {
    this.#failures.count = 0;
  }

  /** Stops the server unless it answers something within that time. */
  async replaceIfStuck(graceMs: number): Promise<void> {
    const attempt = this.#current;
    const connection = await attempt?.connection.catch(() => undefined);
    if (!connection) return;
    const { client } = connection;
    const options = { timeout: graceMs };
    const probe = client.getProtocolEra() === "modern" ? client.discover(options) : client.ping(options);
    if (await probe.then(Boolean, (error: unknown) => codeOf(error) !== "REQUEST_TIMEOUT")) return;
    attempt!.wasStuck = true;
    this.#forget(attempt!);
    await connection.close();
  }

  /** Resolves with whether there was anything to stop. */
  async close(): Promise<boolean> {
    const attempts = [...this.#retired, ...(this.#current ? [this.#current] : [])];
    this.#retired.clear();
    this.#failures.count = 0;
    await Promise.allSettled(
      attempts.map(async (attempt) => {
        this.#forget(attempt);
        attempt.stop.abort();
        await (await attempt.connection).close();
      }),
    );
    return attempts.length > 0;
  }

  failure(message: string): ToolError {
    return new ToolError(this.secrets.mask(message), { code: "upstream-failed" });
  }

  /** Racing calls share one attempt. */
  #connect(): Attempt {
    if (this.#current) return this.#current;
    const { count, at, message } = this.#failures;
    const wait = count < 2 ? 0 : at + Math.min(250 * 2 ** (count - 1), LONGEST_BACK_OFF_MS) - Date.now();
    if (wait > LONGEST_WAIT_MS)
      throw this.failure(
        `${this.name} keeps failing, and is not tried again for ${Math.ceil(wait / 1000)} s. ${message}`,
      );
    const stop = new AbortController();
    const attempt = (this.#current = { stop, connection: this.#start(wait, stop.signal), users: 0 });
    attempt.connection.then(
      (connection) => connection.closed.then(() => this.#forget(attempt, `It was lost.${connection.exitDetails()}`)),
      (error: Error) => this.#forget(attempt, error.message),
    );
    return attempt;
  }

  async #start(wait: number, signal: AbortSignal): Promise<Connection> {
    try {
      if (wait > 0) await sleep(wait, undefined, { signal });
      return await this.open(signal);
    } catch (error) {
      throw this.failure(
        signal.aborted
          ? `${this.name} was disconnected while it started.`
          : `${this.name} did not start: ${(error as Error).message}`,
      );
    }
  }

  /** After a failure of the way there, the next request gets a new connection. Those under way may still end well. */
  async #lose(attempt: Attempt, connection: Connection, error: unknown): Promise<ToolError> {
    if (attempt.users > 1) this.#retire(attempt, "It was lost.");
    else await connection.close();
    const what = attempt.wasStuck ? "no longer answered, and was stopped" : `was lost: ${causeOf(error)}`;
    return this.failure(
      `${this.name} ${what}. The request may have run, and is not sent again. The next one reconnects.${connection.exitDetails()}`,
    );
  }

  #retire(attempt: Attempt, failure?: string): void {
    this.#retired.add(attempt);
    this.#forget(attempt, failure);
  }

  #forget(attempt: Attempt, failure?: string): void {
    if (this.#current !== attempt) return;
    if (failure !== undefined) this.#failures = { count: this.#failures.count + 1, at: Date.now(), message: failure };
    this.#current = undefined;
    this.onDisconnect();
  }
}
