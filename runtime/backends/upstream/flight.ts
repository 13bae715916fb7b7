import type { Call } from "../../core/call.js";
import { describeNeed } from "../../core/caller.js";
import { isInterruption } from "../../contract/errors.js";
import type { JsonObject } from "../../contract/json.js";

/** As long as a round trip's state lasts. */
const PARKED_MS = 30 * 60_000;

interface OpenQuestion {
  key: string;
  method: string;
  params: JsonObject;
  resolve(answer: unknown): void;
  reject(error: unknown): void;
}

/**
 * One call to another server, with the call of ours that waits for it. Under 2026-07-28 a question ends our call, and the
 * client repeats it. The flight is parked meanwhile and taken up again, so that the other server is called only once.
 */
export class Flight {
  readonly abort = new AbortController();
  call: Call | undefined;
  outcome!: Promise<unknown>;
  readonly #id = Math.random().toString(36).slice(2);
  readonly #open = new Set<OpenQuestion>();
  #asked = 0;
  #expiry: NodeJS.Timeout | undefined;

  /** `request` tells a repeated call from another. */
  constructor(readonly request: string) {}

  async followFor(call: Call): Promise<unknown> {
    clearTimeout(this.#expiry);
    this.call = call;
    for (const question of this.#open) this.#put(call, question);
    try {
      return await call.caller.cancellation.race(this.outcome);
    } finally {
      const { reason } = call.caller.cancellation;
      this.call = undefined;
      if (isInterruption(reason) && reason.isPause)
        this.#expiry = setTimeout(() => this.#giveUp(reason), PARKED_MS).unref();
      else if (reason) this.#giveUp(reason);
    }
  }

  ask(method: string, params: JsonObject): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const question = { key: `upstream.${this.#id}.${++this.#asked}`, method, params, resolve, reject };
      this.#open.add(question);
      if (this.call) this.#put(this.call, question);
    });
  }

  #put(call: Call, open: OpenQuestion): void {
    const { _meta, ...params } = open.params;
    const question = {
      ...open,
      params,
      capability: open.method.startsWith("sampling") ? "sampling" : "elicitation",
    } as const;
    const asking = call.caller.supports(question.capability)
      ? call.questions.put(question)
      : Promise.reject(new Error(describeNeed(question)));
    asking.then(
      (answer) => this.#open.delete(open) && open.resolve(answer),
      (error: unknown) => !(isInterruption(error) && error.isPause) && this.#open.delete(open) && open.reject(error),
    );
  }

  #giveUp(reason: Error): void {
    for (const question of this.#open) question.reject(reason);
    this.#open.clear();
    this.abort.abort(reason);
  }
}
