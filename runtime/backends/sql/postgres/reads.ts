// Quick reads that come together go out together, each in its own transaction, since a round trip costs more than a
// quick statement. If one of them fails or is slow after all, each is run again alone, which is safe for a read.
import { Interruption } from "../../../contract/errors.js";
import { Cancellation } from "../../../core/cancellation.js";
import type { Outcome, Work } from "../engine.js";
import { PostgresTransaction, type Sessions } from "./transaction.js";

const LARGEST_GROUP = 8;
/** A group is expected to take no longer, so that slower statements still run side by side. */
const GROUP_MS = 10;
const PATIENCE_MS = 100;
/** A handler may build a new text for each call. */
const MOST_REMEMBERED = 1000;

interface Read {
  work: Work;
  cancellation: Cancellation;
  isAlone?: boolean;
  resolve(outcome: Outcome): void;
  reject(error: unknown): void;
}

export class Reads {
  readonly #queue: Read[] = [];
  /** How long the last read with each statement took, in ms. */
  readonly #times = new Map<string, number>();
  #running = 0;

  constructor(
    private readonly sessions: Sessions,
    private readonly mostAtOnce: number,
  ) {}

  add(work: Work, cancellation: Cancellation): Promise<Outcome> {
    return new Promise((resolve, reject) => {
      this.#queue.push({ work, cancellation, resolve, reject });
      // A call to an idle server does not wait for company.
      if (this.#running === 0 || this.#queue.length === LARGEST_GROUP) this.#dispatch();
      else if (this.#queue.length === 1) setImmediate(() => this.#dispatch());
    });
  }

  #dispatch(): void {
    while (this.#running < this.mostAtOnce && this.#queue.length > 0) {
      let [size, ms] = [0, 0];
      while (size < LARGEST_GROUP && (ms += this.#expectedMs(this.#queue[size])) < GROUP_MS) size++;
      const reads = this.#queue.splice(0, Math.max(1, size));
      this.#running++;
      void (size > 1 ? this.#runTogether(reads) : this.#runAlone(reads[0]!)).then(() => {
        this.#running--;
        this.#dispatch();
      });
    }
  }

  #expectedMs(read: Read | undefined): number {
    if (!read || read.isAlone || read.cancellation.reason) return Infinity;
    return Math.max(...read.work.statements.map(({ text }) => this.#times.get(text) ?? Infinity));
  }

  async #runAlone(read: Read): Promise<void> {
    if (read.cancellation.reason) return read.reject(read.cancellation.reason);
    const transaction = new PostgresTransaction(this.sessions, false, read.cancellation);
    const started = performance.now();
    try {
      read.resolve(await transaction.run(read.work, true));
      this.#note(read, performance.now() - started);
    } catch (error) {
      await transaction.rollBack();
      this.#note(read, Infinity);
      read.reject(error);
    }
  }

  async #runTogether(reads: readonly Read[]): Promise<void> {
    const impatience = new Cancellation();
    const timer = setTimeout(() => impatience.cancel(new Interruption("A read is slow.")), PATIENCE_MS);
    const transaction = new PostgresTransaction(this.sessions, false, impatience);
    const started = performance.now();
    try {
      const outcomes = await transaction.readEach(reads.map(({ work }) => work));
      const ms = (performance.now() - started) / reads.length;
      for (const [index, read] of reads.entries()) {
        read.resolve(outcomes[index]!);
        this.#note(read, ms);
      }
    } catch {
      await transaction.rollBack();
      for (const read of reads) this.#note(read, Infinity);
      this.#queue.unshift(...reads.map((read) => ({ ...read, isAlone: true })));
    } finally {
      clearTimeout(timer);
    }
  }

  #note({ work }: Read, ms: number): void {
    if (this.#times.size > MOST_REMEMBERED) this.#times.clear();
    for (const { text } of work.statements) this.#times.set(text, ms);
  }
}
