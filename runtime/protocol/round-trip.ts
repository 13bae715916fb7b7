import { type Question, UNNAMED_QUESTION } from "../call/caller.js";
import { Interruption } from "../core/errors.js";
import { isObject, type JsonObject } from "../core/json.js";
import type { Exchange } from "./exchange.js";
import { invalidParams, objectParam } from "./messages.js";
import { digest, openState, sealState, spend } from "./request-state.js";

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
  readonly #binding: string;
  readonly #asked: Map<string, string>;
  readonly #answers: Map<string, unknown>;
  readonly #isReplayed: boolean;
  #hasConfirmation = false;
  readonly #used = new Map<string, unknown>();
  readonly #open = new Map<string, Question>();
  readonly #pause = new Interruption("The call waits for the client's answer.");

  constructor(exchange: Exchange) {
    this.#exchange = exchange;
    const { method, params } = exchange.request;
    this.#binding = digest([exchange.principal.id, method, params.name ?? params.uri, params.arguments ?? {}]);
    const responses = Object.entries(objectParam(params, "inputResponses") ?? {});
    if (!responses.every(([, response]) => isObject(response))) {
      throw invalidParams('Each member of "inputResponses" must be a result object.');
    }
    const { stateKey } = exchange.connection.dispatcher;
    const state =
      params.requestState === undefined ? undefined : openState<State>(params.requestState, this.#binding, stateKey);
    this.#isReplayed = state?.nonce !== undefined && !spend(exchange.connection.dispatcher.spentNonces, state.nonce);
    this.#asked = new Map(state?.asked);
    this.#answers = new Map([...responses, ...(state?.answers ?? [])]);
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
      requestState: sealState(state, this.#binding, this.#exchange.connection.dispatcher.stateKey),
    };
  }
}
