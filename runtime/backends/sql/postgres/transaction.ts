import { ToolError } from "../../../contract/errors.js";
import { type JsonObject, setOwn } from "../../../contract/json.js";
import type { Cancellation } from "../../../core/cancellation.js";
import { alreadyFailed, type Outcome, outcomeUnknown, type Transaction, type Work } from "../engine.js";
import type { Executed, Execution, Step } from "./batch.js";
import { failureOf, isLost, isStale } from "./errors.js";
import { type Prepared, RESULT_PORTAL, type Session } from "./session.js";
import { encode } from "./values.js";

/** A request to cancel is lost if it overtakes its query, so it is repeated. */
const CANCEL_EVERY_MS = 200;
const MOST_CANCELS = 10;

export interface Sessions {
  readonly database: string;
  acquire(): Promise<Session>;
}

/** BEGIN goes with the first statements, so that it costs no round trip. */
export class PostgresTransaction implements Transaction {
  #session: Session | undefined;
  #hasBegun = false;
  #isFirst = true;
  /** Its connection must not go back to the pool. */
  #isSpoilt = false;
  #isWaiting = false;
  readonly #stopListening: () => void;

  constructor(
    private readonly sessions: Sessions,
    private readonly mayWrite: boolean,
    private readonly cancellation: Cancellation,
  ) {
    this.#stopListening = cancellation.whenCancelled(() => this.#interrupt(MOST_CANCELS));
  }

  /** With `isAll`, a read-only transaction ends in the same round trip. */
  async run(work: Work, isAll = false): Promise<Outcome> {
    const isFirst = this.#isFirst;
    this.#isFirst = false;
    for (;;) {
      const session = (this.#session ??= await this.sessions.acquire());
      try {
        return await this.#attempt(session, work, isAll);
      } catch (error) {
        this.#isSpoilt ||= isLost(error) || isStale(error);
        // Nothing has been committed. Each attempt uses up a connection of the pool, so this ends.
        const isWorthRepeating = isFirst && session.isReused && (isStale(error) || (isLost(error) && !this.#hasBegun));
        if (!isWorthRepeating || this.cancellation.reason)
          throw this.cancellation.reason ?? failureOf(this.sessions.database, error);
        session.client.release(true);
        [this.#session, this.#hasBegun, this.#isSpoilt] = [undefined, false, false];
      }
    }
  }

  /** Each in a read-only transaction of its own, and all in one round trip. It takes the place of `run`. */
  async readEach(works: readonly Work[]): Promise<Outcome[]> {
    const session = (this.#session = await this.sessions.acquire());
    const { own } = session;
    const steps: Execution[] = [];
    const lasts: [index: number, prepared: Prepared, maxRows: number][] = [];
    for (const { statements, maxRows } of works) {
      steps.push(own.beginReading);
      let prepared!: Prepared;
      for (const { text, values } of statements) {
        prepared = session.preparedFor(text) ?? (await this.#waitFor(session.prepare(text)));
        steps.push({ name: prepared.name, values: encodeAll(values, prepared) });
      }
      limit(steps.at(-1)!, maxRows);
      lasts.push([steps.length - 1, prepared, maxRows]);
      steps.push(own.rollBack);
    }
    steps.splice(-1, 0, own.unlock);
    const executed = await this.#execute(steps);
    this.#release();
    return lasts.map(([index, prepared, maxRows]) => outcomeOf(executed[index]!, prepared, maxRows));
  }

  async commit(): Promise<void> {
    const session = this.#session;
    // A rollback also undoes every setting.
    if (!session || !this.mayWrite) return this.rollBack();
    if (this.#isSpoilt) {
      this.#release();
      throw this.cancellation.reason ?? alreadyFailed();
    }
    try {
      const { executed, error } = await this.#send([session.own.commit, ...session.reset]);
      if (executed.length > 0) {
        this.#isSpoilt ||= error !== undefined;
        if (executed[0]!.tag !== "COMMIT") throw alreadyFailed();
        return;
      }
      // Only a session that is still alive has certainly refused the commit.
      this.#isSpoilt ||= (await this.#send([session.own.rollBack, ...session.reset])).error !== undefined;
      throw this.#isSpoilt ? outcomeUnknown(this.sessions.database) : failureOf(this.sessions.database, error);
    } finally {
      this.#release();
    }
  }

  async rollBack(): Promise<void> {
    const session = this.#session;
    if (session && !this.#isSpoilt)
      this.#isSpoilt = (await this.#send([session.own.rollBack, session.own.unlock])).error !== undefined;
    this.#release();
  }

  async #attempt(session: Session, { statements, maxRows }: Work, isAll: boolean): Promise<Outcome> {
    const { own } = session;
    let steps: Execution[] = this.#hasBegun ? [] : [this.mayWrite ? own.begin : own.beginReading];
    let prepared!: Prepared;
    for (const { text, values } of statements) {
      let known = session.preparedFor(text);
      if (!known) {
        // It may name what an earlier statement makes.
        if (steps.length > 0) await this.#execute(steps);
        steps = [];
        known = await this.#waitFor(session.prepare(text));
      }
      prepared = known;
      steps.push({ name: known.name, values: encodeAll(values, known) });
    }
    const last = steps.length - 1;
    limit(steps[last]!, maxRows);
    if (steps[last]!.limit && this.mayWrite) steps[last]!.portal = RESULT_PORTAL;
    if (isAll) steps.push(own.unlock, own.rollBack);
    const executed = (await this.#execute(steps))[last]!;
    // The rows that nobody will see may have effects too.
    if (executed.tag === undefined && this.mayWrite) await this.#execute([own.finishResult]);
    if (isAll) this.#release();
    return outcomeOf(executed, prepared, maxRows);
  }

  async #execute(steps: readonly Step[]): Promise<Executed[]> {
    if (this.cancellation.reason) throw this.cancellation.reason;
    const { executed, error } = await this.#send(steps);
    this.#hasBegun ||= executed.length > 0;
    if (error) throw error;
    return executed;
  }

  #send(steps: readonly Step[]): ReturnType<Session["send"]> {
    return this.#waitFor(this.#session!.send(steps));
  }

  async #waitFor<T>(reply: Promise<T>): Promise<T> {
    this.#isWaiting = true;
    try {
      return await reply;
    } finally {
      this.#isWaiting = false;
    }
  }

  #interrupt(triesLeft: number): void {
    const session = this.#session;
    if (!session || !this.#isWaiting) return;
    // A request that comes late would hit the connection's next user.
    this.#isSpoilt = true;
    if (triesLeft === 0) return void session.client.connection.stream.destroy();
    session.requestCancel();
    setTimeout(() => this.#interrupt(triesLeft - 1), CANCEL_EVERY_MS).unref();
  }

  #release(): void {
    this.#stopListening();
    if (this.#session) this.#session.isReused = true;
    this.#session?.client.release(this.#isSpoilt);
    this.#session = undefined;
  }
}

function encodeAll(values: readonly unknown[], { parameters }: Prepared): Execution["values"] {
  if (values.length !== parameters.length) {
    const message = `The statement's parameters number ${parameters.length}, and the values for them ${values.length}.`;
    throw new ToolError(message, { code: "sql-failed" });
  }
  try {
    return values.map((value, index) => encode(value, parameters[index]!));
  } catch (cause) {
    // Any other error would be taken for a lost connection.
    throw cause instanceof ToolError
      ? cause
      : new ToolError(`A value cannot be bound: ${String(cause)}`, { code: "bad-value" });
  }
}

/** One row more shows whether there are more. */
function limit(step: Execution, maxRows: number): void {
  step.keep = maxRows;
  if (maxRows > 0 && maxRows < Infinity) step.limit = maxRows + 1;
}

function outcomeOf({ rows, seen, tag = "" }: Executed, prepared: Prepared, maxRows: number): Outcome {
  const count = Number(/^(?:INSERT \d+|UPDATE|DELETE|MERGE) (\d+)$/.exec(tag)?.[1] ?? 0);
  return { rows: rows.map((row) => decodeRow(row, prepared)), count, isCut: seen > maxRows };
}

function decodeRow(texts: readonly (string | null)[], { columns }: Prepared): JsonObject {
  const row: JsonObject = {};
  for (const [index, { name, decode }] of columns.entries()) {
    const text = texts[index]!;
    setOwn(row, name, text === null ? null : decode(text));
  }
  return row;
}
