import type { Call } from "../../core/pipeline/call.js";
import { describeNeed } from "../../core/caller.js";
import { isInterruption } from "../../contract/errors.js";
import type { JsonObject } from "../../contract/json.js";

/** As long as a round trip's state lasts. */
const MAX_PAUSE_MS = 30 * 60_000;

interface OpenQuestion {
  key: string;
  method: string;
  params: JsonObject;
  resolve(answer: unknown): void;
  reject(error: unknown): void;
}

/**
 * One call to another server, with the call of ours that waits for it. Under 2026-07-28 a question ends our call, and the
 * client repeats it. The request is paused meanwhile and taken up again, so that the other server is called only once.
 */
export class UpstreamRequest {
  readonly abort = new AbortController();
  call: Call | undefined;
  outcome!: Promise<unknown>;
  readonly #id = Math.random().toString(36).slice(2);
  readonly #open = new Set<OpenQuestion>();
  #asked = 0;
  #expiry: NodeJS.Timeout | undefined;

  /** `key` tells a repeated call from another. */
  constructor(
    readonly key: string,
    readonly token: string | undefined,
  ) {}

  async resultFor(call: Call): Promise<unknown> {
    clearTimeout(this.#expiry);
    this.call = call;
    for (const question of this.#open) this.#relay(call, question);
    try {
      return await call.caller.cancellation.race(this.outcome);
    } finally {
      const { reason } = call.caller.cancellation;
      this.call = undefined;
      if (isInterruption(reason) && reason.kind === "paused")
        this.#expiry = setTimeout(() => this.#cancel(reason), MAX_PAUSE_MS).unref();
      else if (reason) this.#cancel(reason);
    }
  }

  ask(method: string, params: JsonObject): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const question = { key: `upstream.${this.#id}.${++this.#asked}`, method, params, resolve, reject };
      this.#open.add(question);
      if (this.call) this.#relay(this.call, question);
    });
  }

  #relay(call: Call, open: OpenQuestion): void {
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
      (error: unknown) =>
        !(isInterruption(error) && error.kind === "paused") && this.#open.delete(open) && open.reject(error),
    );
  }

  #cancel(reason: Error): void {
    for (const question of this.#open) question.reject(reason);
    this.#open.clear();
    this.abort.abort(reason);
  }
}
