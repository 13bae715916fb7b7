// Keeps one caller's slow statements from taking every connection of a database.
import { ANONYMOUS } from "../../contract/principal.js";
import type { Caller } from "../../core/caller.js";

/** Four fifths of PostgreSQL's pool, as with every share. */
const MOST_AT_ONCE = 8;

export class Turns {
  readonly #lines = new Map<string, { running: number; waiting: Set<() => void> }>();

  /** Callers with no identity cannot be told apart, and never wait here. */
  take<T>(caller: Caller, work: () => Promise<T>): Promise<T> {
    return caller.principal.id === ANONYMOUS.id ? work() : this.#inLine(caller, work);
  }

  async #inLine<T>({ principal: { id }, cancellation }: Caller, work: () => Promise<T>): Promise<T> {
    const line = this.#lines.get(id) ?? { running: 0, waiting: new Set() };
    this.#lines.set(id, line);
    if (line.running < MOST_AT_ONCE) line.running++;
    else if (cancellation.reason) throw cancellation.reason;
    else {
      await new Promise<void>((resolve, reject) => {
        line.waiting.add(resolve);
        cancellation.whenCancelled((reason) => line.waiting.delete(resolve) && reject(reason));
      });
    }
    try {
      return await work();
    } finally {
      // The turn passes on, so that no newcomer takes it first.
      const [next] = line.waiting;
      if (next && line.waiting.delete(next)) next();
      else if (--line.running === 0) this.#lines.delete(id);
    }
  }
}
