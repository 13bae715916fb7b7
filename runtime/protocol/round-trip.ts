import { type Question, UNNAMED_QUESTION } from "../core/caller.js";
import { Interruption } from "../contract/errors.js";
import type { JsonObject } from "../contract/json.js";
import type { Exchange } from "./exchange.js";
import type { Dispatcher } from "./dispatcher.js";
import { inputResponsesOf } from "./messages.js";
import type { RequestStateStore } from "./plugin.js";
import { digest, LIFETIME_MS, MemoryStateStore, openState, sealState } from "./request-state.js";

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
  readonly #seal: (state: State) => Promise<string>;
  readonly #asked: Map<string, string>;
  readonly #answers: Map<string, unknown>;
  readonly #isReplayed: boolean;
  #hasConfirmation = false;
  readonly #used = new Map<string, unknown>();
  readonly #open = new Map<string, Question>();
  readonly #pause = new Interruption("The call waits for the client's answer.", "paused");
  /** Digests are made in the order of the questions. */
  #lastDigest: Promise<unknown> = Promise.resolve();

  private constructor(
    exchange: Exchange,
    seal: (state: State) => Promise<string>,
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
    const store = storeOf(exchange.dispatcher);
    const binding = await digest([
      exchange.principal.id,
      method,
      method === "resources/read" ? params.uri : params.name,
      params.arguments ?? {},
    ]);
    const key = exchange.dispatcher.parts.env.MCP_STATE_KEY || (await store.key());
    const state =
      params.requestState === undefined ? undefined : await openState<State>(params.requestState, binding, key);
    const isFresh = state?.nonce === undefined || (await store.spend(state.nonce, LIFETIME_MS));
    return new RoundTrip(exchange, (next) => sealState(next, binding, key), state, !isFresh);
  }

  async ask(question: Question): Promise<unknown> {
    const { key, method, params } = question;
    const digesting = this.#lastDigest.then(() => digest([method, params]));
    this.#lastDigest = digesting;
    const fingerprint = await digesting;
    const asked = this.#asked.get(key);
    // Consent holds only for the very question that this server put. A question known by its place alone may be another one now.
    const isTrusted = question.isConfirmation
      ? asked === fingerprint && !this.#isReplayed
      : asked === undefined || asked === fingerprint || !key.startsWith(UNNAMED_QUESTION);
    this.#hasConfirmation ||= question.isConfirmation === true;
    this.#asked.set(key, fingerprint);
    if (isTrusted && this.#answers.has(key)) {
      this.#used.set(key, this.#answers.get(key));
      return this.#answers.get(key);
    }
    if (this.#open.size === 0) void this.#pauseSoon();
    this.#open.set(key, question);
    return new Promise(() => {});
  }

  /** Waiting until a turn has brought no new question lets those that are awaited together share the trip. */
  async #pauseSoon(): Promise<void> {
    for (let seen: unknown; seen !== this.#lastDigest; ) {
      await (seen = this.#lastDigest).catch(() => {});
      await new Promise((resolve) => setImmediate(resolve));
    }
    this.#exchange.cancellation.cancel(this.#pause);
  }

  /** The `input_required` result, if `error` is this round trip ending the run. */
  async resultOf(error: unknown): Promise<JsonObject | undefined> {
    if (error !== this.#pause) return undefined;
    const state: State = {
      nonce: this.#hasConfirmation ? crypto.randomUUID() : undefined,
      asked: [...this.#asked],
      answers: [...this.#used],
    };
    const requestState = await this.#seal(state);
    for (const { onPause } of this.#exchange.dispatcher.parts.plugins) onPause?.(requestState);
    return {
      inputRequests: Object.fromEntries(
        Array.from(this.#open, ([key, { method, params }]) => [key, { method, params }]),
      ),
      requestState,
    };
  }
}

const ownStores = new WeakMap<Dispatcher, RequestStateStore>();

function storeOf(dispatcher: Dispatcher): RequestStateStore {
  if (!ownStores.has(dispatcher)) ownStores.set(dispatcher, new MemoryStateStore());
  return dispatcher.parts.plugins.map((plugin) => plugin.requestState?.()).find(Boolean) ?? ownStores.get(dispatcher)!;
}
