// Results that were cut, for as long as they are kept.
import { inBackground } from "../../contract/timers.js";
import { LONGEST_TIMER_MS } from "../../core/options.js";

export interface ResultLimits {
  maxKeptBytes: number;
  resultTtlSeconds: number;
}

/** Those of all replicas. */
export interface SharedResults {
  set(id: string, record: Buffer, lifetimeMs: number): Promise<unknown>;
  get(id: string): Promise<Buffer | null>;
  delete(id: string): Promise<unknown>;
}

interface Account {
  /** Oldest first. */
  ids: Set<string>;
  bytes: number;
}

/** What a record takes beside its own bytes. */
const OVERHEAD = 1000;

export class ResultStore {
  readonly #records = new Map<string, { record: Buffer; owner: string; timer: NodeJS.Timeout }>();
  readonly #accounts = new Map<string, Account>();
  #bytes = 0;

  constructor(
    private readonly maxBytes: number,
    private readonly shared: () => SharedResults | undefined,
  ) {}

  /** Whether room can be made without taking from a caller who would then have less than this one. */
  canHold(adder: string, record: Buffer): boolean {
    const size = record.length + OVERHEAD;
    let kept = size;
    for (const [owner, { bytes }] of this.#accounts) if (owner !== adder) kept += Math.min(bytes, size);
    return kept <= this.maxBytes;
  }

  async add(id: string, owner: string, record: Buffer, lifetimeMs: number): Promise<void> {
    const size = record.length + OVERHEAD;
    while (this.#bytes + size > this.maxBytes && this.#bytes > 0) this.#remove(this.#nextToGo(owner, size));
    const timer = inBackground(setTimeout(() => this.#remove(id), Math.min(lifetimeMs, LONGEST_TIMER_MS)));
    this.#records.set(id, { record, owner, timer });
    const account = this.#accounts.get(owner) ?? { ids: new Set(), bytes: 0 };
    this.#accounts.set(owner, account);
    account.ids.add(id);
    account.bytes += size;
    this.#bytes += size;
    // The call has been made, so it must not fail for this. Its result can still be read here.
    await this.shared()
      ?.set(id, record, lifetimeMs)
      .catch(() => {});
  }

  async get(id: string): Promise<Buffer | undefined> {
    return this.#records.get(id)?.record ?? (await this.shared()?.get(id)) ?? undefined;
  }

  /** The oldest result of the caller who has most, so that nobody loses one to a caller who has more. */
  #nextToGo(adder: string, added: number): string {
    let [most, id] = [0, ""];
    for (const [owner, { ids, bytes }] of this.#accounts) {
      const held = owner === adder ? bytes + added : bytes;
      if (held > most) [most, id] = [held, ids.values().next().value!];
    }
    return id;
  }

  #remove(id: string): void {
    const { record, owner, timer } = this.#records.get(id)!;
    const account = this.#accounts.get(owner)!;
    clearTimeout(timer);
    this.#records.delete(id);
    account.ids.delete(id);
    account.bytes -= record.length + OVERHEAD;
    this.#bytes -= record.length + OVERHEAD;
    if (account.ids.size === 0) this.#accounts.delete(owner);
    // If this fails, it still expires.
    this.shared()
      ?.delete(id)
      .catch(() => {});
  }
}
