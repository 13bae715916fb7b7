// How callers share a limit, so that none can lock the others out.
import { ANONYMOUS } from "../contract/principal.js";

/** A caller may hold this many times what is left free. So one alone gets four fifths, and a second four fifths of the rest. */
const TIMES_FREE = 4;

export interface Holdings {
  own: number;
  total: number;
}

/** Callers with no identity cannot be told apart, so they may take it all. */
export function isPastShare(owner: string, { own, total }: Holdings, limit: number, added = 1): boolean {
  const free = limit - total - added + 1;
  return free <= 0 || (owner !== ANONYMOUS.id && own + added > TIMES_FREE * free);
}

/** The start of a refusal. */
export function limitReached({ total }: Holdings, limit: number, what: string, added = 1): string {
  return total + added > limit
    ? `This server has reached its limit of ${limit} ${what}`
    : `This caller has its whole share of the server's ${limit} ${what}`;
}

/** How much of something each caller holds. */
export class Tally {
  readonly #byOwner = new Map<string, number>();
  #total = 0;

  of(owner: string): Holdings {
    return { own: this.#byOwner.get(owner) ?? 0, total: this.#total };
  }

  add(owner: string, amount: number): void {
    const own = (this.#byOwner.get(owner) ?? 0) + amount;
    // The entry of callers with no identity is used by every request, and is only one.
    if (own > 0 || owner === ANONYMOUS.id) this.#byOwner.set(owner, own);
    else this.#byOwner.delete(owner);
    this.#total += amount;
  }
}
