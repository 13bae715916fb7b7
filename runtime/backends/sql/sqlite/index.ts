// SQLite, through the driver `better-sqlite3`. It runs in other processes, so that a statement can be stopped.
import path from "node:path";
import { DRIVERS } from "../../../contract/database.js";
import { errorMessage, ToolError } from "../../../contract/errors.js";
import type { Cancellation } from "../../../core/cancellation.js";
import type { BackendParts } from "../../../core/pipeline/invoke.js";
import {
  alreadyFailed,
  type Engine,
  notReadOnly,
  type Outcome,
  outcomeUnknown,
  type Transaction,
  unreachable,
  type Work,
} from "../engine.js";
import { type Failure, type Reply, type Request, sendable } from "./messages.js";
import { LOST, Processes } from "./processes.js";
import { Reads } from "./reads.js";

export class Sqlite implements Engine {
  readonly #processes: Processes;
  readonly #reads: Reads;
  /** SQLite has one writer at a time, and waiting here needs no process. */
  #lastWriter = Promise.resolve();

  constructor(
    private readonly database: string,
    file: string,
    driverFile: string,
    parent: Pick<BackendParts, "env" | "definition">,
  ) {
    this.#processes = new Processes(parent, [driverFile, path.resolve(file)]);
    this.#reads = new Reads(this.#processes);
  }

  async read(work: Work, cancellation: Cancellation): Promise<Outcome> {
    return this.#outcomeOf(await this.#reads.add(sendable(work), cancellation), cancellation);
  }

  async begin(mayWrite: boolean, cancellation: Cancellation): Promise<Transaction> {
    const passTurn = mayWrite ? await this.#takeTurn() : undefined;
    const process = await this.#processes.acquire().catch((error: unknown) => {
      passTurn?.();
      throw unreachable(this.database, errorMessage(error));
    });
    const ask = async (request: Request): Promise<Reply> => {
      const stopListening = cancellation.whenCancelled(() => process.kill());
      return process.ask(request).finally(stopListening);
    };
    const step = async (request: Request): Promise<Outcome> =>
      this.#outcomeOf(cancellation.reason ? {} : await ask(request), cancellation);
    const release = (): void => {
      this.#processes.release(process);
      passTurn?.();
    };
    const transaction: Transaction = {
      run: async (work) => step({ run: sendable(work) }),
      rollBack: () => process.ask({ end: "rollback" }).then(release),
      commit: async () => {
        const wasAlive = process.isAlive;
        const { error } = await process.ask({ end: "commit" }).finally(release);
        if (error?.code === LOST && wasAlive && mayWrite) throw outcomeUnknown(this.database);
        if (error) throw failureOf(this.database, error);
      },
    };
    await step({ begin: mayWrite ? "write" : "read" }).catch(async (error: unknown) => {
      await transaction.rollBack();
      throw error;
    });
    return transaction;
  }

  close(): Promise<void> {
    return this.#processes.close();
  }

  /** Resolves with a function that lets the next writer in. */
  async #takeTurn(): Promise<() => void> {
    const earlier = this.#lastWriter;
    let pass!: () => void;
    this.#lastWriter = new Promise((resolve) => (pass = resolve));
    await earlier;
    return pass;
  }

  #outcomeOf(reply: Reply, { reason }: Cancellation): Outcome {
    if (reason) throw reason;
    if (reply.error) throw failureOf(this.database, reply.error);
    return reply as Outcome;
  }
}

function failureOf(database: string, { code = "", message }: Failure): ToolError {
  if (code === "ALREADY_FAILED") return alreadyFailed();
  if (code === "NO_DRIVER") {
    const { name, install } = DRIVERS.sqlite;
    const advice = `In the server's project, with install scripts allowed, run: npm install ${install} && npm rebuild ${name}`;
    return new ToolError(`The driver ${name} is not built for this Node. ${advice}`, { code: "no-driver" });
  }
  if (code === LOST || /^(CANNOT_OPEN|SQLITE_(CANTOPEN|NOTADB))/.test(code)) return unreachable(database, message);
  if (code.startsWith("SQLITE_READONLY")) return notReadOnly(message);
  if (code.startsWith("SQLITE_CONSTRAINT"))
    return new ToolError(`A constraint is broken: ${message}.`, { code: "constraint" });
  if (code.startsWith("SQLITE_BUSY")) {
    const advice = "Try again. With journal_mode WAL, reads and a write do not wait for each other.";
    return new ToolError(`The database is locked. Nothing was changed. ${advice}`, { code: "busy" });
  }
  return new ToolError(`The database refused this: ${message.replace(/\.$/, "")}.`, { code: "sql-failed" });
}
