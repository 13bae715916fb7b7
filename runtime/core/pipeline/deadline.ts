import { ToolError } from "../../contract/errors.js";
import { LONGEST_TIMER_MS } from "../options.js";
import type { Cancellation } from "../cancellation.js";

type WindDown = (timeout: ToolError) => Promise<unknown>;

/** How long a handler has to report on work that was wound down. */
const REPORT_MS = 100;

/** A call's time limit, which stands still while a person is waited for. */
export class Deadline {
  #remainingMs: number;
  #startedAt = 0;
  #pauses = 0;
  #timer: NodeJS.Timeout | undefined;
  #windDowns: Set<WindDown> | undefined;

  constructor(
    private readonly seconds: number,
    private readonly name: string,
    private readonly cancellation: Cancellation,
  ) {
    this.#remainingMs = Math.min(seconds * 1000, LONGEST_TIMER_MS);
    this.#start();
  }

  get remainingMs(): number {
    return this.#remainingMs - (this.#pauses > 0 ? 0 : Date.now() - this.#startedAt);
  }

  pause(): void {
    if (this.#pauses++ > 0) return;
    clearTimeout(this.#timer);
    this.#remainingMs -= Date.now() - this.#startedAt;
  }

  resume(): void {
    if (--this.#pauses === 0) this.#start();
  }

  /**
   * Lets work that can stop in good order do so before the call is ended, so that the reply can say what became of it.
   * It must take a bounded time. Returns a function that withdraws it.
   */
  beforeExpiry(windDown: WindDown): () => void {
    (this.#windDowns ??= new Set()).add(windDown);
    return () => void this.#windDowns!.delete(windDown);
  }

  clear(): void {
    this.#pauses = Infinity;
    clearTimeout(this.#timer);
  }

  #start(): void {
    this.#startedAt = Date.now();
    this.#timer = setTimeout(() => this.#expire(), Math.max(0, this.#remainingMs));
  }

  #expire(): void {
    const message = `${this.name} timed out after ${this.seconds} s. It may have done part of its work.`;
    const timeout = new ToolError(message, { code: "timeout" });
    if (!this.#windDowns?.size) return this.cancellation.cancel(timeout);
    void Promise.allSettled(Array.from(this.#windDowns, (windDown) => windDown(timeout))).then(() => {
      if (this.#pauses !== Infinity) this.#timer = setTimeout(() => this.cancellation.cancel(timeout), REPORT_MS);
    });
  }
}
