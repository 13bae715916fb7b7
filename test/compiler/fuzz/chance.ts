// Seeded choices. Each sample has a stream of its own, so that its seed alone brings it back.
import { createHash } from "node:crypto";

export class Chance {
  #state;
  #favourites;

  constructor(seed) {
    this.#state = createHash("sha256").update(String(seed)).digest().readUInt32LE() || 1;
  }

  below(limit) {
    for (const shift of [13, -17, 5]) this.#state ^= shift > 0 ? this.#state << shift : this.#state >>> -shift;
    return Math.floor(((this.#state >>> 0) / 2 ** 32) * limit);
  }

  oneIn(count) {
    return this.below(count) === 0;
  }

  pick(choices) {
    return choices[this.below(choices.length)];
  }

  /** Mostly one of a few that this sample favours, so that rare ones meet each other. */
  pickFavourite(choices) {
    this.#favourites ??= this.some(3, 8, () => this.below(1000));
    return this.oneIn(4) ? this.pick(choices) : choices[this.pick(this.#favourites) % choices.length];
  }

  /** Calls one of the functions. */
  either(...makers) {
    return this.pick(makers)();
  }

  some(least, most, make) {
    return Array.from({ length: least + this.below(most - least + 1) }, make);
  }
}
