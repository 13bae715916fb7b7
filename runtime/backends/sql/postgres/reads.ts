// Reads that wait for a connection go out together, each in its own transaction, since a round trip costs more than a
// quick statement. If one of them fails or is slow after all, each is run again alone, which is safe for a read.
import { Interruption } from "../../../contract/errors.js";
import { Cancellation } from "../../../core/cancellation.js";
import type { Outcome, Work } from "../engine.js";
import { PostgresTransaction, type Sessions } from "./transaction.js";

const LARGEST_GROUP = 8;
const QUICK_MS = 10;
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
  /** The statements whose last run was quick. */
  readonly #quick = new Set<string>();
  #running = 0;

  constructor(
    private readonly sessions: Sessions,
    private readonly mostAtOnce: number,
  ) {}

  add(work: Work, cancellation: Cancellation): Promise<Outcome> {
    return new Promise((resolve, reject) => {
      this.#queue.push({ work, cancellation, resolve, reject });
      this.#dispatch();
    });
  }

  #dispatch(): void {
    while (this.#running < this.mostAtOnce && this.#queue.length > 0) {
      let size = 0;
      while (size < LARGEST_GROUP && this.#mayJoin(this.#queue[size])) size++;
      const reads = this.#queue.splice(0, Math.max(1, size));
      this.#running++;
      void (size > 1 ? this.#runTogether(reads) : this.#runAlone(reads[0]!)).then(() => {
        this.#running--;
        this.#dispatch();
      });
    }
  }

  #mayJoin(read: Read | undefined): boolean {
    if (!read || read.isAlone || read.cancellation.reason) return false;
    return read.work.statements.every(({ text }) => this.#quick.has(text));
  }

  async #runAlone(read: Read): Promise<void> {
    if (read.cancellation.reason) return read.reject(read.cancellation.reason);
    const transaction = new PostgresTransaction(this.sessions, false, read.cancellation);
    const started = performance.now();
    try {
      read.resolve(await transaction.run(read.work, true));
      this.#note(read, performance.now() - started < QUICK_MS);
    } catch (error) {
      await transaction.rollBack();
      this.#note(read, false);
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
      for (const [index, read] of reads.entries()) read.resolve(outcomes[index]!);
      if (performance.now() - started > QUICK_MS * reads.length) for (const read of reads) this.#note(read, false);
    } catch {
      await transaction.rollBack();
      for (const read of reads) this.#note(read, false);
      this.#queue.unshift(...reads.map((read) => ({ ...read, isAlone: true })));
    } finally {
      clearTimeout(timer);
    }
  }

  #note({ work }: Read, isQuick: boolean): void {
    if (this.#quick.size > MOST_REMEMBERED) this.#quick.clear();
    for (const { text } of work.statements) this.#quick[isQuick ? "add" : "delete"](text);
  }
}
