// What was read last, since its next page mostly follows, and a view costs as much to make as its whole result.
import { inBackground } from "../../contract/timers.js";

const OPEN_MS = 60_000;
const MOST_OPEN = 1000;

export class OpenViews<View extends { bytes: Buffer }> {
  /** Least recently read first. */
  readonly #open = new Map<string, { view: View; timer: NodeJS.Timeout }>();
  #bytes = 0;

  constructor(private readonly maxBytes: number) {}

  get(key: string): View | undefined {
    return this.#open.get(key)?.view;
  }

  keep(key: string, view: View): void {
    this.#close(key);
    for (const oldest of this.#open.keys()) {
      if (this.#bytes + view.bytes.length <= this.maxBytes && this.#open.size < MOST_OPEN) break;
      this.#close(oldest);
    }
    this.#open.set(key, { view, timer: inBackground(setTimeout(() => this.#close(key), OPEN_MS)) });
    this.#bytes += view.bytes.length;
  }

  #close(key: string): void {
    const open = this.#open.get(key);
    if (!open) return;
    clearTimeout(open.timer);
    this.#bytes -= open.view.bytes.length;
    this.#open.delete(key);
  }
}
