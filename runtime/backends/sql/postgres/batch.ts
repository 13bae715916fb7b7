// Several statements in one round trip, through the driver's interface for custom queries.
import type { Connection, Submittable } from "pg";

export interface Execution {
  /** Of a prepared statement. */
  name: string;
  values?: (string | Buffer | null)[];
  portal?: string;
  /** The database stops after this many rows. */
  limit?: number;
  /** How many of its rows are wanted. */
  keep?: number;
}

export type Step = Execution | { prepare: string; text: string; isDescribed?: boolean } | { close: string };

export interface Executed {
  rows: (string | null)[][];
  seen: number;
  /** Such as `UPDATE 3`. A statement that stopped at its limit has none. */
  tag?: string;
}

/** The driver's declarations are older than its code. */
interface Wire {
  parse(message: { name: string; text: string }): void;
  describe(message: { type: "S"; name: string }): void;
  bind(message: { statement: string; portal?: string; values?: unknown[] }): void;
  execute(message?: { portal?: string; rows?: number }): void;
  close(message: { type: "S"; name: string }): void;
}

export class Batch implements Submittable {
  /** Those that have finished, in order. */
  readonly executed: Executed[] = [];
  /** Of the statement that was described. */
  fields: { name: string; dataTypeID: number }[] = [];
  /** The database skips all that follows an error. */
  error: Error | undefined;
  /** It never rejects. */
  readonly done: Promise<Batch>;
  readonly #keeps: number[] = [];
  #current: Executed = { rows: [], seen: 0 };
  #finish!: (batch: Batch) => void;

  constructor(private readonly steps: readonly Step[]) {
    this.done = new Promise((resolve) => (this.#finish = resolve));
  }

  submit(connection: Connection): void {
    const wire = connection as unknown as Wire;
    connection.stream.cork();
    for (const step of this.steps) {
      if ("name" in step) {
        const { name, portal, values, limit, keep = 0 } = step;
        wire.bind({ statement: name, portal, values });
        wire.execute(portal || limit ? { portal, rows: limit } : undefined);
        this.#keeps.push(keep);
      } else if ("prepare" in step) {
        wire.parse({ name: step.prepare, text: step.text });
        if (step.isDescribed) wire.describe({ type: "S", name: step.prepare });
      } else wire.close({ type: "S", name: step.close });
    }
    connection.sync();
    connection.stream.uncork();
  }

  handleRowDescription({ fields }: Pick<Batch, "fields">): void {
    this.fields = fields;
  }

  handleDataRow({ fields }: { fields: (string | null)[] }): void {
    if (this.#current.seen++ < this.#keeps[this.executed.length]!) this.#current.rows.push(fields);
  }

  handleCommandComplete({ text }: { text?: string }): void {
    this.#current.tag = text;
    this.executed.push(this.#current);
    this.#current = { rows: [], seen: 0 };
  }

  handlePortalSuspended(): void {
    this.handleCommandComplete({});
  }

  handleError(error: Error): void {
    this.error = error;
    this.#finish(this);
  }

  handleReadyForQuery(): void {
    this.#finish(this);
  }
}
