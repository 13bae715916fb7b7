// PostgreSQL, through a pool of the driver `pg`.
import { createRequire } from "node:module";
import type * as pg from "pg";
import { ToolError } from "../../../contract/errors.js";
import type { Cancellation } from "../../../core/cancellation.js";
import type { Log } from "../../../core/log.js";
import { type Engine, type Outcome, type Transaction, unreachable, type Work } from "../engine.js";
import { reasonOf } from "./errors.js";
import { Reads } from "./reads.js";
import { type Driver, Session } from "./session.js";
import { PostgresTransaction, type Sessions } from "./transaction.js";

const MAX_CONNECTIONS = 10;
const IDLE_MS = 60_000;
const CONNECT_TIMEOUT_MS = 10_000;
const UNBOUND_TABLES = `select oid::regclass::text as name from pg_catalog.pg_class
  where relrowsecurity and not pg_catalog.row_security_active(oid) order by 1 limit 20`;

export class Postgres implements Engine, Sessions {
  readonly #driver: Driver;
  readonly #pool: pg.Pool;
  readonly #reads = new Reads(this, MAX_CONNECTIONS);
  readonly #sessions = new WeakMap<pg.PoolClient, Session>();
  #isRoleChecked = false;

  constructor(
    readonly database: string,
    url: string,
    driverFile: string,
    private readonly log: Log,
  ) {
    // The driver would take anything else for the name of a database on a host called "base".
    if (!/^postgres(ql)?:\/\//.test(url))
      throw new ToolError(`The URL of the database "${database}" must start with postgres://.`, {
        code: "bad-setting",
      });
    const driver = (this.#driver = createRequire(driverFile)(driverFile) as Driver);
    const config = {
      connectionString: url,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      keepAlive: true,
      fallback_application_name: "toolwright",
    };
    // Given to the pool, the timeout would also end a call that only waits for its turn.
    class Client extends driver.Client {
      constructor() {
        super(config);
      }
    }
    this.#pool = new driver.Pool({ Client, max: MAX_CONNECTIONS, idleTimeoutMillis: IDLE_MS, allowExitOnIdle: true });
    // An idle connection has ended, and the pool has dropped it.
    this.#pool.on("error", () => {});
  }

  read(work: Work, cancellation: Cancellation): Promise<Outcome> {
    return this.#reads.add(work, cancellation);
  }

  async begin(mayWrite: boolean, cancellation: Cancellation): Promise<Transaction> {
    return new PostgresTransaction(this, mayWrite, cancellation);
  }

  async acquire(): Promise<Session> {
    let client: pg.PoolClient | undefined;
    try {
      client = await this.#pool.connect();
      let session = this.#sessions.get(client);
      if (!session) {
        this.#sessions.set(client, (session = new Session(this.#driver, client)));
        await session.setUp();
        if (!this.#isRoleChecked) await this.#checkRole(client);
      }
      return session;
    } catch (error) {
      client?.release(true);
      throw unreachable(this.database, reasonOf(error));
    }
  }

  close(): Promise<void> {
    return this.#pool.end();
  }

  /** With the wrong role in the URL, all seems to work, and each tenant sees every row. */
  async #checkRole(client: pg.PoolClient): Promise<void> {
    this.#isRoleChecked = true;
    // A database that only speaks PostgreSQL's protocol may lack the function.
    const { rows } = await client.query<{ name: string }>(UNBOUND_TABLES).catch(() => ({ rows: [] }));
    if (rows.length === 0) return;
    this.log.write("warn", "database.policies-bypassed", {
      database: this.database,
      tables: rows.map(({ name }) => name),
      message:
        "Row-level security does not bind this role: it is a superuser, has BYPASSRLS, or owns a table with no FORCE.",
    });
  }
}
