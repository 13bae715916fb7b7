import { LOG_LEVELS, type LogLevel } from "../caller.js";
import type { Secrets } from "../secrets.js";
import type { Outlet } from "./masking.js";

const MAX_HELD_CHARACTERS = 64 * 1024;

/** Progress and messages of one call. Messages that cannot be sent are held, and travel with the result. */
export class Feedback {
  readonly #held: string[] = [];
  #heldCharacters = 0;
  #dropped = 0;
  #done = -Infinity;

  constructor(
    private readonly caller: Outlet,
    private readonly secrets: Secrets,
    private readonly isOver: () => boolean,
  ) {}

  get held(): readonly string[] {
    return this.#dropped > 0 ? [...this.#held, `[warning] ${this.#dropped} more messages were left out.`] : this.#held;
  }

  progress(done: number, total: number | undefined, message: string | undefined): void {
    // The protocol demands that progress rises.
    if (this.isOver() || !Number.isFinite(done) || done <= this.#done) return;
    this.#done = done;
    this.caller.progress(done, Number.isFinite(total) ? total : undefined, message);
  }

  log(level: LogLevel, message: string): void {
    if (!LOG_LEVELS.includes(level)) throw new TypeError(`"${level}" is not a log level: ${LOG_LEVELS.join(", ")}.`);
    if (this.isOver() || this.caller.log(level, message)) return;
    const line = this.secrets.mask(`[${level}] ${message}`);
    const room = MAX_HELD_CHARACTERS - this.#heldCharacters;
    if (room <= 0) this.#dropped++;
    else this.#held.push(line.length > room ? `${line.slice(0, room)}…` : line);
    this.#heldCharacters += line.length;
  }
}
