import { inBackground } from "../contract/timers.js";
import { RpcCode, RpcError } from "../contract/errors.js";
import type { Log } from "./log.js";
import type { CoreLimits } from "./options.js";
import { SessionState } from "./session.js";
import { isPastShare, limitReached, Tally } from "./shares.js";

const LONGEST_SWEEP_INTERVAL_MS = 60_000;

/** Handles and `Mcp-Session-Id` values are kept apart, so that neither can stand in for the other. */
export type SessionKind = "handle" | "http" | "default";

/** Every live session. Those that are found by key expire when idle; those of a connection end with it. */
export class Sessions {
  readonly #byKey = new Map<string, SessionState>();
  /** Each live session, with its key if it has one. */
  readonly #live = new Map<SessionState, string | undefined>();
  readonly #owned = new Tally();
  readonly #ending = new Set<Promise<void>>();
  /** Starts each token, so that a proxy can tell which of several processes made it. */
  tokenPrefix = "";
  /** True while stdio is the only transport: no other client can then be using a caller's default session. */
  hasOneClient: boolean | undefined;
  #lastOpened: SessionState | undefined;
  #opened = 0;
  #sweeper: NodeJS.Timeout | undefined;

  constructor(
    private readonly limits: CoreLimits,
    private readonly log: Log,
  ) {}

  forConnection(owner: string): SessionState {
    return this.#open(owner, undefined);
  }

  /** A new session with the unguessable token that finds it again. */
  withToken(
    kind: "handle" | "http",
    owner: string,
    token = this.tokenPrefix + crypto.randomUUID(),
  ): { session: SessionState; token: string } {
    return { session: this.#open(owner, `${kind}:${token}`), token };
  }

  /** A sole client's calls with no handle go to this session from now on, since models forget to pass one. */
  follow(session: SessionState): string {
    this.#lastOpened = session;
    const key = this.#live.get(session);
    if (key?.startsWith("handle:")) return key.slice("handle:".length);
    const token = this.tokenPrefix + crypto.randomUUID();
    if (key === undefined) return token;
    this.#byKey.delete(key);
    this.#byKey.set(`handle:${token}`, session);
    this.#live.set(session, `handle:${token}`);
    return token;
  }

  defaultFor(owner: string): SessionState {
    const last = this.hasOneClient && this.#lastOpened;
    if (last && last.owner === owner && this.#live.has(last)) return last;
    return this.find("default", owner, owner) ?? this.#open(owner, `default:${owner}`);
  }

  find(kind: SessionKind, token: string, owner: string): SessionState | undefined {
    const session = this.#byKey.get(`${kind}:${token}`);
    return session?.owner === owner ? session : undefined;
  }

  get size(): number {
    return this.#live.size;
  }

  /** Its kind and token, if it is found by them. */
  keyOf(session: SessionState): string | undefined {
    return this.#live.get(session);
  }

  end(session: SessionState): Promise<void> {
    const key = this.#live.get(session);
    if (key !== undefined) this.#byKey.delete(key);
    if (this.#live.delete(session)) this.#owned.add(session.owner, -1);
    const ending = session.end().finally(() => this.#ending.delete(ending));
    this.#ending.add(ending);
    return ending;
  }

  async endAll(): Promise<void> {
    clearInterval(this.#sweeper);
    this.#sweeper = undefined;
    for (const session of this.#live.keys()) void this.end(session);
    await Promise.all(this.#ending);
  }

  #open(owner: string, key: string | undefined): SessionState {
    // A caller has one default session, which calls that keep no state use too, so it is never refused.
    if (!key?.startsWith("default:") && isPastShare(owner, this.#owned.of(owner), this.limits.maxSessions))
      this.#makeRoom(owner);
    const id = `s${++this.#opened}`;
    const session = new SessionState(id, owner, (error) => {
      this.log.failure("session.cleanup-failed", error, { session: id });
    });
    this.#live.set(session, key);
    this.#owned.add(owner, 1);
    if (key !== undefined) {
      this.#byKey.set(key, session);
      const interval = Math.min(this.limits.sessionIdleSeconds * 500, LONGEST_SWEEP_INTERVAL_MS);
      this.#sweeper ??= inBackground(setInterval(() => this.#sweep(), interval));
    }
    return session;
  }

  /** Many clients never end their sessions. One that holds nothing can go, since its client only has to reconnect. */
  #makeRoom(owner: string): void {
    const held = this.#owned.of(owner);
    // Nobody loses a session to a caller who has as many.
    const yields = (other: string): boolean => other === owner || this.#owned.of(other).own > held.own;
    let oldest: SessionState | undefined;
    for (const [key, session] of this.#byKey) {
      // The holder of a handle is told that it has expired, whereas any other client would not notice its root go.
      const canGo = session.users === 0 && session.isBlank && (session.root === undefined || key.startsWith("handle:"));
      if (canGo && (!oldest || session.lastUsed < oldest.lastUsed) && yields(session.owner)) oldest = session;
    }
    if (!oldest) {
      throw new RpcError(RpcCode.busy, `${limitReached(held, this.limits.maxSessions, "sessions")} (--max-sessions).`);
    }
    void this.end(oldest);
  }

  #sweep(): void {
    const cutoff = Date.now() - this.limits.sessionIdleSeconds * 1000;
    for (const session of this.#byKey.values()) {
      if (session.users > 0 || session.lastUsed > cutoff) continue;
      this.log.write("debug", "session.expired", { session: session.id });
      void this.end(session);
    }
  }
}
