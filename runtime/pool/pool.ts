import type { Call } from "../core/call.js";
import type { KillOutcome, PoolStatus, WorkerLaunch, WorkerStatus } from "./workers.js";
import type { Engine } from "../core/engine.js";
import { errorMessage } from "../contract/errors.js";
import type { SessionState } from "../core/session.js";
import { Member } from "./member.js";
import { failure, type PoolRules, Seat } from "./seat.js";

/** The workers of one `workers.NAME`: one for each session that has called, and some spares. */
export class Pool {
  readonly #seats = new Map<SessionState | "shared", Seat>();
  #spares: Member[] = [];
  #made = 0;

  constructor(
    private readonly engine: Engine,
    private readonly name: string,
    private readonly rules: PoolRules,
    private readonly launch: () => WorkerLaunch | Promise<WorkerLaunch>,
  ) {}

  call(call: Call, method: string, params: object | undefined): Promise<unknown> {
    call.throwIfEnded();
    return this.#seatOf(call.session).call(call, method, params);
  }

  async kill(session: SessionState, replace: boolean): Promise<KillOutcome> {
    const outcome = await this.#seatOf(session).kill(session, replace);
    this.warm();
    return outcome;
  }

  status(asking: SessionState): PoolStatus {
    const describe = ({ id, link, details }: Member, holder?: SessionState | "shared"): WorkerStatus => ({
      id,
      pid: link?.pid,
      session: typeof holder === "object" ? holder.id : holder,
      isMine: holder === asking || holder === "shared",
      details,
    });
    const bound = [...this.#seats].flatMap(([holder, { member }]) =>
      member?.isUsable ? describe(member, holder) : [],
    );
    const { spares, max, shared } = this.rules;
    return { spares, max, shared, workers: [...bound, ...this.#liveSpares().map((spare) => describe(spare))] };
  }

  /** A spare that dies is not replaced until a worker is next taken, so that a broken command does not loop. */
  warm(): void {
    const max = this.rules.shared ? 1 : this.rules.max;
    while (!this.engine.isClosed && this.#liveSpares().length < this.rules.spares && this.#size < max) {
      const spare = this.#make();
      spare.ready.catch((error: unknown) =>
        this.engine.log.write("debug", "worker.spare-failed", { pool: this.name, error: errorMessage(error) }),
      );
      this.#spares.push(spare);
    }
  }

  async close(): Promise<void> {
    await Promise.all([
      ...this.#spares.map((spare) => spare.stop(true)),
      ...Array.from(this.#seats.values(), (seat) => seat.release()),
    ]);
  }

  get #size(): number {
    return this.#liveSpares().length + [...this.#seats.values()].filter((seat) => seat.member?.isUsable).length;
  }

  #liveSpares(): Member[] {
    this.#spares = this.#spares.filter((spare) => spare.isUsable);
    return this.#spares;
  }

  #make(): Member {
    return new Member(this.engine, this.name, ++this.#made, this.launch, this.rules.onStatus);
  }

  #seatOf(session: SessionState): Seat {
    const holder = this.rules.shared ? "shared" : session;
    const seat = this.#seats.get(holder) ?? new Seat(this.rules, () => this.#take());
    this.#seats.set(holder, seat);
    if (seat.untold.has(session)) return seat;
    seat.untold.set(session, []);
    session.onEnd(async () => {
      seat.untold.delete(session);
      if (holder === "shared") return;
      this.#seats.delete(holder);
      await seat.release();
      this.warm();
    });
    return seat;
  }

  #take(): Member {
    if (this.engine.isClosed) throw failure("worker-lost", "The server is shutting down.", "not-executed");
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
    return spare ?? this.#make();
  }
}
