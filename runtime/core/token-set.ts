/** What RFC 6750 allows in a bearer token, with no padding, and as a URL writes it. */
const RUN = /[\w.~+/%-]{8,}/g;
/** Tokens are looked up by this many of their last characters, since JWTs all start alike. */
const KEY_LENGTH = 8;

/** Finds any of many tokens in a text, in a time that does not grow with their number. */
export class TokenSet {
  /** The tokens that end so. */
  readonly #byEnd = new Map<string, string[]>();
  /** Those too short or too odd to be found in a run. */
  readonly #others: string[] = [];

  /** How many tokens have each `sketchOf` their end. It spares most places of a text the look-up. */
  #sketches: Uint32Array | undefined;

  get isEmpty(): boolean {
    return this.#byEnd.size + this.#others.length === 0;
  }

  all(): string[] {
    return [...this.#byEnd.values(), this.#others].flat();
  }

  /** Returns a function that withdraws it. */
  add(given: string): () => void {
    const bare = given.replace(/=+$/, "");
    const spellings = [...new Set([bare, encodeURIComponent(bare)])];
    const lists = spellings.map((token) => {
      if (token.match(RUN)?.[0] !== token) return this.#others;
      const end = token.slice(-KEY_LENGTH);
      return this.#byEnd.get(end) ?? this.#byEnd.set(end, []).get(end)!;
    });
    const sketches = (this.#sketches ??= new Uint32Array(1 << 16));
    spellings.forEach((token, index) => {
      lists[index]!.push(token);
      sketches[sketchOf(token, token.length)]!++;
    });
    return () =>
      spellings.splice(0).forEach((token, index) => {
        const list = lists[index]!;
        list.splice(list.indexOf(token), 1);
        sketches[sketchOf(token, token.length)]!--;
        if (list !== this.#others && list.length === 0) this.#byEnd.delete(token.slice(-KEY_LENGTH));
      });
  }

  replace(text: string, mask: string): string {
    if (this.isEmpty) return text;
    const masked = text.replace(RUN, (run) => this.#replaceIn(run, mask));
    return this.#others.reduce((rest, token) => rest.replaceAll(token, mask), masked);
  }

  #replaceIn(run: string, mask: string): string {
    let [done, rest] = ["", run];
    for (let end = run.length; end >= KEY_LENGTH; end--) {
      if (this.#sketches![sketchOf(run, end)] === 0) continue;
      const token = this.#byEnd.get(run.slice(end - KEY_LENGTH, end))?.find((each) => run.endsWith(each, end));
      if (token === undefined) continue;
      done = mask + rest.slice(end) + done;
      rest = run.slice(0, end - token.length);
      end = rest.length + 1;
    }
    return rest + done;
  }
}

function sketchOf(text: string, end: number): number {
  return ((text.charCodeAt(end - 1) * 61 + text.charCodeAt(end - 2)) * 61 + text.charCodeAt(end - 3)) & 0xffff;
}
