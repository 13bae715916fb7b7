import type { Secrets } from "./secrets.js";

/** State that lasts from call to call for one client. */
export interface Session {
  /** Tells sessions apart in logs. It is not the handle, and opens nothing. */
  readonly id: string;
  get<T = unknown>(key: string): T | undefined;
  set(key: string, value: unknown): void;
  delete(key: string): void;
  /** Runs when the session ends for any reason, newest first. Returns a function that withdraws it. */
  onEnd(cleanUp: Cleanup): () => void;
}

type Cleanup = () => unknown;

export class SessionState implements Session {
  /** The workspace root, if this session chose one. */
  root: string | undefined;
  /** The secrets whose mask has stood in a result of another server. The model may try to write that text back. */
  maskedSecrets: Set<Secrets> | undefined;

  /** True once a call has named it by its handle. Till then, false once a stateful call has come without one. */
  isNamed: boolean | undefined;
  /** Requests under way. A session is never idle while it has one. */
  users = 0;
  lastUsed = Date.now();
  /** Tells the transport that the session is over. Unlike a clean-up, it is no state worth keeping. */
  onEnded: (() => void) | undefined;
  /** Called at each sign of state worth keeping. */
  onState: (() => void) | undefined;
  readonly values = new Map<string, unknown>();
  readonly #cleanups = new Set<Cleanup>();
  #ending: Promise<void> | undefined;

  constructor(
    readonly id: string,
    readonly owner: string,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  /** Whether it holds nothing, or only a root. */
  get isBlank(): boolean {
    return this.values.size + this.#cleanups.size === 0;
  }

  get<T = unknown>(key: string): T | undefined {
    return this.values.get(key) as T | undefined;
  }

  set(key: string, value: unknown): void {
    this.values.set(key, value);
    this.onState?.();
  }

  delete(key: string): void {
    this.values.delete(key);
  }

  onEnd(cleanUp: Cleanup): () => void {
    // A handler that outlived its session has still made something that must be cleaned up.
    if (this.#ending) void this.#run(cleanUp);
    else this.#cleanups.add(cleanUp);
    this.onState?.();
    return () => void this.#cleanups.delete(cleanUp);
  }

  release(): void {
    this.users--;
    this.lastUsed = Date.now();
  }

  end(): Promise<void> {
    this.#ending ??= Promise.resolve().then(async () => {
      this.onEnded?.();
      for (const cleanUp of [...this.#cleanups].toReversed()) await this.#run(cleanUp);
      this.#cleanups.clear();
      this.values.clear();
    });
    return this.#ending;
  }

  async #run(cleanUp: Cleanup): Promise<void> {
    try {
      await cleanUp();
    } catch (error) {
      this.onFailure(error);
    }
  }
}
