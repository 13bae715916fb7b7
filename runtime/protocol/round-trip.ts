import { type Question, UNNAMED_QUESTION } from "../core/caller.js";
import { Interruption } from "../contract/errors.js";
import type { JsonObject } from "../contract/json.js";
import type { Exchange } from "./exchange.js";
import { digest, LIFETIME_MS, openState, sealState, spend } from "./request-state.js";
import { inputResponsesOf } from "./task-methods.js";

interface State {
  /** Set if a confirmation was asked for, since consent is good for one run only. */
  nonce?: string;
  /** The digest of each question asked so far, by key. */
  asked: [key: string, digest: string][];
  answers: [key: string, answer: unknown][];
}

/**
 * Questions under 2026-07-28. One with no answer yet ends the run. The client then repeats the request with the
 * answer, and the handler starts again. Earlier answers travel in the signed state.
 */
export class RoundTrip {
  readonly #exchange: Exchange;
  readonly #seal: (state: State) => string;
  readonly #asked: Map<string, string>;
  readonly #answers: Map<string, unknown>;
  readonly #isReplayed: boolean;
  #hasConfirmation = false;
  readonly #used = new Map<string, unknown>();
  readonly #open = new Map<string, Question>();
  readonly #pause = new Interruption("The call waits for the client's answer.", true);

  private constructor(
    exchange: Exchange,
    seal: (state: State) => string,
    state: State | undefined,
    isReplayed: boolean,
  ) {
    this.#exchange = exchange;
    this.#seal = seal;
    this.#isReplayed = isReplayed;
    this.#asked = new Map(state?.asked);
    this.#answers = new Map([...Object.entries(inputResponsesOf(exchange.request.params)), ...(state?.answers ?? [])]);
  }

  static async open(exchange: Exchange): Promise<RoundTrip> {
    const { method, params } = exchange.request;
    const { dispatcher } = exchange.connection;
    const binding = digest([exchange.principal.id, method, params.name ?? params.uri, params.arguments ?? {}]);
    const key = await dispatcher.stateKey();
    const state = params.requestState === undefined ? undefined : openState<State>(params.requestState, binding, key);
    const nonce = state?.nonce;
    const isFresh =
      nonce === undefined ||
      ((await exchange.engine.replicas?.spend(nonce, LIFETIME_MS)) ?? spend(dispatcher.spentNonces, nonce));
    return new RoundTrip(exchange, (next) => sealState(next, binding, key), state, !isFresh);
  }

  ask(question: Question): Promise<unknown> {
    const { key, method, params } = question;
    const fingerprint = digest([method, params]);
    const asked = this.#asked.get(key);
    // Consent holds only for the very question that this server put. A question known by its place alone may be another one now.
    const isTrusted = question.isConfirmation
      ? asked === fingerprint && !this.#isReplayed
      : asked === undefined || asked === fingerprint || !key.startsWith(UNNAMED_QUESTION);
    this.#hasConfirmation ||= question.isConfirmation === true;
    this.#asked.set(key, fingerprint);
    if (isTrusted && this.#answers.has(key)) {
      this.#used.set(key, this.#answers.get(key));
      return Promise.resolve(this.#answers.get(key));
    }
    // Waiting a turn lets questions that are awaited together share the trip.
    if (this.#open.size === 0) setImmediate(() => this.#exchange.cancellation.cancel(this.#pause));
    this.#open.set(key, question);
    return new Promise(() => {});
  }

  /** The `input_required` result, if `error` is this round trip ending the run. */
  resultOf(error: unknown): JsonObject | undefined {
    if (error !== this.#pause) return undefined;
    const state: State = {
      nonce: this.#hasConfirmation ? crypto.randomUUID() : undefined,
      asked: [...this.#asked],
      answers: [...this.#used],
    };
    return {
      inputRequests: Object.fromEntries(
        Array.from(this.#open, ([key, { method, params }]) => [key, { method, params }]),
      ),
      requestState: this.#seal(state),
    };
  }
}
