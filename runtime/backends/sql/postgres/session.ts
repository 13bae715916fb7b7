// One connection, and the statements that have been prepared on it.
import type * as pg from "pg";
import { ToolError } from "../../../contract/errors.js";
import { sameNameProblem } from "../engine.js";
import { Batch, type Execution, type Step } from "./batch.js";
import { type PostgresType, PostgresTypes, TYPE_QUERY } from "./types.js";
import { type Decode, decoderOf, type ParseArray, SESSION_SETTINGS } from "./values.js";

export type Driver = typeof pg;

export interface Prepared {
  name: string;
  parameters: PostgresType[];
  columns: { name: string; decode: Decode }[];
}

/** A handler may build a new text for each call. */
const MOST_PREPARED = 500;
const CANCEL_TIMEOUT_MS = 2000;
export const RESULT_PORTAL = "result";

const OWN_STATEMENTS = {
  begin: "begin",
  beginReading: "begin read only",
  commit: "commit",
  rollBack: "rollback",
  finishResult: `move forward all in ${RESULT_PORTAL}`,
  lookUpType: TYPE_QUERY,
  settings: SESSION_SETTINGS,
  unlock: "select pg_catalog.pg_advisory_unlock_all()",
  resetRole: "set session authorization default",
  resetSettings: "reset all",
  closeCursors: "close all",
  unlisten: "unlisten *",
  dropTemporary: "discard temp",
  forgetSequences: "discard sequences",
};

type OwnStatements = Record<keyof typeof OWN_STATEMENTS, Execution>;

export class Session {
  readonly own: OwnStatements;
  /** What DISCARD ALL does, but that prepared statements stay. */
  readonly reset: readonly Step[];
  /** It has served a transaction, and has since lain in the pool. */
  isReused = false;
  /** Connections may share one session, behind a pooler or under `toolwright test`. */
  readonly #prefix = `toolwright_${crypto.randomUUID().slice(0, 8)}_`;
  readonly #prepared = new Map<string, Prepared>();
  readonly #types = new PostgresTypes(async (oid) => {
    const { executed } = await this.#orThrow([{ ...this.own.lookUpType, values: [String(oid)], keep: 1 }]);
    return executed[0]!.rows[0]![0]!;
  });
  #count = 0;
  #parameterOids: number[] = [];

  constructor(
    private readonly driver: Driver,
    readonly client: pg.PoolClient,
  ) {
    const names = Object.keys(OWN_STATEMENTS).map((key) => [key, { name: this.#prefix + key }]);
    const own = (this.own = Object.fromEntries(names) as OwnStatements);
    const { closeCursors, resetRole, resetSettings, unlisten, unlock, dropTemporary, forgetSequences, settings } = own;
    this.reset = [closeCursors, resetRole, resetSettings, unlisten, unlock, dropTemporary, forgetSequences, settings];
    // The query that is under way reports it.
    client.on("error", () => {});
    client.connection.on("parameterDescription", ({ dataTypeIDs }: { dataTypeIDs: number[] }) => {
      this.#parameterOids = dataTypeIDs;
    });
  }

  async setUp(): Promise<void> {
    const all = Object.entries(OWN_STATEMENTS).map(([key, text]) => ({ prepare: this.#prefix + key, text }));
    await this.#orThrow([...all, this.own.settings]);
  }

  send(steps: readonly Step[]): Promise<Batch> {
    return this.client.query(new Batch(steps)).done;
  }

  preparedFor(text: string): Prepared | undefined {
    return this.#prepared.get(text);
  }

  async prepare(text: string): Promise<Prepared> {
    const name = this.#prefix + this.#count++;
    const [oldest] = this.#prepared.size < MOST_PREPARED ? [] : this.#prepared;
    if (oldest) this.#prepared.delete(oldest[0]);
    const closing = oldest ? [{ close: oldest[1].name }] : [];
    const { fields } = await this.#orThrow([...closing, { prepare: name, text, isDescribed: true }]);
    const problem = sameNameProblem(fields.map((field) => field.name));
    if (problem) {
      await this.send([{ close: name }]);
      throw new ToolError(problem, { code: "sql-failed" });
    }
    const parameters = await this.#types.of(this.#parameterOids);
    const types = await this.#types.of(fields.map((field) => field.dataTypeID));
    const columns = fields.map((field, index) => ({
      name: field.name,
      decode: decoderOf(types[index]!, this.#parseArray),
    }));
    this.#prepared.set(text, { name, parameters, columns });
    return this.#prepared.get(text)!;
  }

  /** The protocol takes this on a connection of its own. The driver's method for it is deprecated. */
  requestCancel(): void {
    const { host, port, processID, secretKey } = this.client as pg.PoolClient & Record<string, unknown>;
    const side = new this.driver.Connection() as pg.Connection & {
      connect(port: number | string, host?: string): void;
      cancel(processID: unknown, secretKey: unknown): void;
    };
    side.on("error", () => {}).once("connect", () => side.cancel(processID, secretKey));
    if (host.startsWith("/")) side.connect(`${host}/.s.PGSQL.${port}`);
    else side.connect(port, host);
    setTimeout(() => side.stream.destroy(), CANCEL_TIMEOUT_MS).unref();
  }

  readonly #parseArray: ParseArray = (text, decode) => {
    const { arrayParser } = this.driver.types as unknown as {
      arrayParser: { create(text: string, decode: Decode): { parse(): unknown[] } };
    };
    return arrayParser.create(text, decode).parse();
  };

  async #orThrow(steps: readonly Step[]): Promise<Batch> {
    const batch = await this.send(steps);
    if (batch.error) throw batch.error;
    return batch;
  }
}
