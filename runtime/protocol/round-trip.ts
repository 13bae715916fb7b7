import type { Question } from "../call/caller.js";
import { Interruption } from "../core/errors.js";
import { isObject, type JsonObject } from "../core/json.js";
import type { Exchange } from "./exchange.js";
import { invalidParams, objectParam } from "./messages.js";
import { digest, openState, sealState } from "./request-state.js";

interface State {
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
    this.#asked = new Map(state?.asked);
    this.#answers = new Map([...responses, ...(state?.answers ?? [])]);
  }

  ask(question: Question): Promise<unknown> {
    const { key, method, params } = question;
    const fingerprint = digest([method, params]);
    // Consent holds only for the very question that this server put.
    const isTrusted = !question.isConfirmation || this.#asked.get(key) === fingerprint;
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
    const state: State = { asked: [...this.#asked], answers: [...this.#used] };
    return {
      inputRequests: Object.fromEntries(
        Array.from(this.#open, ([key, { method, params }]) => [key, { method, params }]),
      ),
      requestState: sealState(state, this.#binding, this.#exchange.connection.dispatcher.stateKey),
    };
  }
}
