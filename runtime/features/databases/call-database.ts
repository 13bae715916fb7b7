// A database as one call has it: read-only if the call is, and stopped when the call is.
import {
  afterCommit,
  type Engine,
  type Outcome,
  RUN,
  type Runner,
  type Transaction,
  type Work,
} from "../../backends/sql/engine.js";
import { refusalOf } from "../../backends/sql/refusals.js";
import type { Database, EngineName } from "../../contract/database.js";
import type { Call } from "../../core/pipeline/call.js";
import type { Turns } from "./turns.js";

const haveCommitted = new WeakSet<Call>();

export class CallDatabase implements Database, Runner {
  // They are private, so that a handler that logs its `ctx` shows none of them.
  readonly #engine: EngineName;
  readonly #open: () => Promise<Engine>;
  readonly #turns: Turns;
  readonly #call: Call;

  constructor(engine: EngineName, open: () => Promise<Engine>, turns: Turns, call: Call) {
    this.#turns = turns;
    this.#engine = engine;
    this.#open = open;
    this.#call = call;
  }

  readonly query: Database["query"] = async (text, params) =>
    resultOf(await this[RUN](this.#workOf(text, params), (outcome) => outcome));

  readonly transaction: Database["transaction"] = (work) =>
    this.#within((run) => work({ query: async (text, params) => resultOf(await run(this.#workOf(text, params))) }));

  async [RUN]<T>(work: Work, accept: (outcome: Outcome) => T): Promise<T> {
    if (this.#call.mayWrite) return this.#within(async (run) => accept(await run(work)));
    const [engine, { caller }] = [await this.#open(), this.#call];
    return accept(await this.#turns.take(caller, () => engine.read(work, caller.cancellation)));
  }

  #within<T>(body: (run: Transaction["run"]) => Promise<T>): Promise<T> {
    return this.#turns
      .take(this.#call.caller, () => this.#transact(body))
      .catch((error: unknown) => {
        throw haveCommitted.has(this.#call) ? afterCommit(error) : error;
      });
  }

  async #transact<T>(body: (run: Transaction["run"]) => Promise<T>): Promise<T> {
    const call = this.#call;
    const { cancellation } = call.caller;
    call.throwIfEnded();
    const transaction = await (await this.#open()).begin(call.mayWrite, cancellation);
    let last: Promise<unknown> = Promise.resolve();
    let isOver = false;
    // A handler may start several statements at once.
    const run = async (work: Work): Promise<Outcome> => {
      if (isOver) throw cancellation.reason ?? new Error("The transaction is over. Await each query inside it.");
      const outcome = last.then(() => transaction.run(work));
      last = outcome.catch(() => {});
      return outcome;
    };
    const finish = (): Promise<unknown> => ((isOver = true), last);
    let value: T;
    try {
      call.throwIfEnded();
      // A handler that does not heed its signal must not keep the connection.
      value = await cancellation.race(body(run));
      await finish();
      call.throwIfEnded();
    } catch (error) {
      await finish();
      await transaction.rollBack();
      throw error;
    }
    await transaction.commit();
    if (call.mayWrite) haveCommitted.add(call);
    return value;
  }

  #workOf(text: string, values: readonly unknown[] = []): Work {
    const refusal = refusalOf(text, this.#engine);
    if (refusal) throw new TypeError(refusal);
    return { statements: [{ text, values }], maxRows: Infinity };
  }
}

function resultOf<Row>({ rows, count }: Outcome): { rows: Row[]; count: number } {
  return { rows: rows as Row[], count };
}
