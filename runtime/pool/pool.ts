import type { Call } from "../core/pipeline/call.js";
import type { KillOutcome, PoolParts, PoolStatus, WorkerStatus } from "./workers.js";

import type { Principal } from "../contract/principal.js";
import { errorMessage } from "../contract/errors.js";
import type { SessionState } from "../core/session.js";
import { isPastShare, limitReached } from "../core/shares.js";
import type { Confinement } from "../sandbox/confinement.js";
import { type Launch, PooledWorker } from "./pooled-worker.js";
import { failure, type PoolRules, Lease } from "./lease.js";

export interface Launcher {
  /** A spare is for nobody yet. */
  launch(principal: Principal | undefined, confined: Confinement | undefined): Promise<Launch>;
  /** Stated if its workers are confined. */
  sandbox?: { ahead: Confinement; of(call: Call, isShared: boolean): Promise<Confinement> };
  /** What the launch takes from the caller. */
  identityOf(principal: Principal): string;
}

/** The workers of one `workers.NAME`: one for each session that has called, and some spares. */
export class Pool {
  readonly #leases = new Map<SessionState | "shared", Lease>();
  readonly #identities = new WeakMap<Lease, string>();
  #spares: PooledWorker[] = [];
  #made = 0;
  /** A running process cannot be given another root, so spares get the one that was wanted last. */
  #forSpares: Confinement | undefined;

  constructor(
    private readonly parts: PoolParts,
    private readonly name: string,
    private readonly rules: PoolRules,
    private readonly launcher: Launcher,
  ) {
    this.#forSpares = launcher.sandbox?.ahead;
  }

  async call(call: Call, method: string, params: object | undefined): Promise<unknown> {
    const confined = this.launcher.sandbox && (await this.launcher.sandbox.of(call, this.rules.shared));
    call.throwIfEnded();
    return this.#leaseOf(call).call(call, method, params, confined);
  }

  async kill(call: Call, replace: boolean): Promise<KillOutcome> {
    const confined = replace ? await this.launcher.sandbox?.of(call, this.rules.shared) : undefined;
    const outcome = await this.#leaseOf(call).kill(call.session, replace, confined);
    this.warm();
    return outcome;
  }

  status(asking: SessionState): PoolStatus {
    const describe = ({ id, connection, details }: PooledWorker, holder?: SessionState | "shared"): WorkerStatus => ({
      id,
      pid: connection?.pid,
      session: typeof holder === "object" ? holder.id : holder,
      isMine: holder === asking || holder === "shared",
      details,
    });
    const bound = [...this.#leases].flatMap(([holder, { worker }]) =>
      worker?.isUsable ? describe(worker, holder) : [],
    );
    const { spares, max, shared } = this.rules;
    return { spares, max, shared, workers: [...bound, ...this.#liveSpares().map((spare) => describe(spare))] };
  }

  /** A spare that dies is not replaced until a worker is next taken, so that a broken command does not loop. */
  warm(): void {
    const max = this.rules.shared ? 1 : this.rules.max;
    while (!this.parts.lifecycle.isClosing && this.#liveSpares().length < this.rules.spares && this.#size < max) {
      const spare = this.#make(this.#forSpares);
      spare.ready.catch((error: unknown) =>
        this.parts.log.write("debug", "worker.spare-failed", { pool: this.name, error: errorMessage(error) }),
      );
      this.#spares.push(spare);
    }
  }

  async close(): Promise<void> {
    await Promise.all([
      ...this.#spares.map((spare) => spare.stop(true)),
      ...Array.from(this.#leases.values(), (lease) => lease.release()),
    ]);
  }

  get #size(): number {
    return this.#liveSpares().length + [...this.#leases.values()].filter((lease) => lease.worker?.isUsable).length;
  }

  #liveSpares(): PooledWorker[] {
    this.#spares = this.#spares.filter((spare) => spare.isUsable);
    return this.#spares;
  }

  #make(confined: Confinement | undefined, principal?: Principal): PooledWorker {
    return new PooledWorker(
      this.parts,
      this.name,
      ++this.#made,
      confined?.root,
      () => this.launcher.launch(principal, confined),
      this.rules.onStatus,
    );
  }

  #leaseOf({ session, caller: { principal } }: Call): Lease {
    const identity = this.launcher.identityOf(principal);
    const holder = this.rules.shared ? "shared" : session;
    const lease = this.#leases.get(holder) ?? new Lease(this.rules, (confined) => this.#take(principal, confined));
    // A session outlasts its tokens, and a later one may name another tenant.
    if ((this.#identities.get(lease) ?? identity) !== identity)
      throw failure(
        "no-identity",
        "This session's worker was started for other claims of this caller. Use a new session.",
        "not-executed",
      );
    this.#identities.set(lease, identity);
    this.#leases.set(holder, lease);
    if (lease.pendingNotices.has(session)) return lease;
    lease.pendingNotices.set(session, []);
    session.onEnd(async () => {
      lease.pendingNotices.delete(session);
      if (holder === "shared") return;
      this.#leases.delete(holder);
      await lease.release();
      this.warm();
    });
    return lease;
  }

  #take(principal: Principal, confined: Confinement | undefined): PooledWorker {
    if (this.parts.lifecycle.isClosing) throw failure("worker-lost", "The server is shutting down.", "not-executed");
    const owners = [...this.#leases].flatMap(([holder, { worker }]) =>
      worker?.isUsable && holder !== "shared" ? holder.owner : [],
    );
    const held = { own: owners.filter((owner) => owner === principal.id).length, total: owners.length };
    if (held.total < this.rules.max && isPastShare(principal.id, held, this.rules.max))
      throw failure("pool-full", `${limitReached(held, this.rules.max, `workers of "${this.name}"`)}.`, "not-executed");
    if (confined?.root !== this.#forSpares?.root) for (const spare of this.#spares.splice(0)) void spare.stop(true);
    this.#forSpares = confined;
    const spare = this.#liveSpares().shift();
    if (!spare && this.#size >= this.rules.max) {
      throw failure(
        "pool-full",
        `Pool size limit reached: all ${this.rules.max} workers of "${this.name}" belong to other sessions.`,
        "not-executed",
      );
    }
    // The next spare should not compete with the call that is waiting for this one.
    if (this.rules.spares > 0) setTimeout(() => this.warm(), 20).unref();
    return spare ?? this.#make(confined, principal);
  }
}
