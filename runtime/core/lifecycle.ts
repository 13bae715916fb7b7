import type { Log } from "./log.js";
import type { Services } from "./services.js";
import type { Sessions } from "./sessions.js";

/** The order in which a server's parts end. */
export class Lifecycle {
  #isClosing = false;
  readonly #unfinished = new Set<Promise<unknown>>();
  readonly #closers: (() => unknown)[] = [];

  constructor(
    private readonly sessions: Sessions,
    private readonly services: Services,
    private readonly log: Log,
  ) {}

  get isClosing(): boolean {
    return this.#isClosing;
  }

  /** Runs at shutdown, once sessions have ended. */
  onClose(close: () => unknown): void {
    this.#closers.push(close);
  }

  /** Work that no reply waits for, and that the end of the process must. It may not reject. */
  finishLater(work: Promise<unknown>): void {
    this.#unfinished.add(work);
    void work.then(() => this.#unfinished.delete(work));
  }

  async finished(): Promise<void> {
    await Promise.all(this.#unfinished);
  }

  /** The first step of `close`, for a transport whose streams last as long as their sessions. */
  endSessions(): Promise<void> {
    this.#isClosing = true;
    return this.sessions.endAll();
  }

  /** Call this once no call is under way. Sessions end first, since their clean-ups may use the services. */
  async close(): Promise<void> {
    await this.endSessions();
    await this.finished();
    await Promise.all(this.#closers.splice(0).map((close) => close()));
    await this.services.dispose();
    this.log.close();
  }
}
