import { ToolError } from "../core/errors.js";
import { LONGEST_TIMER_MS } from "../core/options.js";
import type { Cancellation } from "./cancellation.js";

/** A call's time limit, which stands still while a person is waited for. */
export class Deadline {
  #remainingMs: number;
  #startedAt = 0;
  #pauses = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly seconds: number,
    private readonly name: string,
    private readonly cancellation: Cancellation,
  ) {
    this.#remainingMs = Math.min(seconds * 1000, LONGEST_TIMER_MS);
    this.#start();
  }

  pause(): void {
    if (this.#pauses++ > 0) return;
    clearTimeout(this.#timer);
    this.#remainingMs -= Date.now() - this.#startedAt;
  }

  resume(): void {
    if (--this.#pauses === 0) this.#start();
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
    this.cancellation.cancel(new ToolError(message, { code: "timeout" }));
  }
}
