// Databases that hold a schema and nothing else, for `toolwright test`.
import { on } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { PACKAGE_ROOT } from "../shared/package-root.js";
import type { Schema } from "./description.js";
import { loadSqlite } from "./sqlite/embedded.js";

export interface FreshDatabase {
  /** Resolves with the URL of a database that no earlier use has left a trace in. A file goes into `folder`. */
  renew(folder: string): Promise<string>;
  close(): Promise<unknown>;
}

const THREAD = path.join(PACKAGE_ROOT, "build/generator/sql/postgres/thread.js");
const PATIENCE_MS = 2000;

export function freshDatabase(schema: Schema): FreshDatabase {
  return schema.engine === "postgres" ? new FreshPostgres(schema) : new FreshSqlite(schema);
}

class FreshSqlite implements FreshDatabase {
  #bytes: Buffer | undefined;

  constructor(private readonly schema: Schema) {}

  async renew(folder: string): Promise<string> {
    const file = path.join(folder, `${crypto.randomUUID()}.db`);
    fs.writeFileSync(file, (this.#bytes ??= (await loadSqlite(this.schema)).serialize()));
    return file;
  }

  async close(): Promise<void> {}
}

class FreshPostgres implements FreshDatabase {
  #thread: Worker | undefined;
  #messages!: AsyncIterator<string[]>;

  constructor(private readonly schema: Schema) {}

  async renew(): Promise<string> {
    this.#thread?.postMessage("renew");
    // It may still be in a query that has outlasted its example, which only the thread's end can stop.
    const isHeard = this.#thread && (await Promise.race([this.#next(), sleep(PATIENCE_MS, false, { ref: false })]));
    if (!isHeard) {
      await this.close();
      this.#thread = new Worker(THREAD, { workerData: this.schema, execArgv: [] });
      this.#messages = on(this.#thread, "message");
    }
    return this.#next();
  }

  async close(): Promise<void> {
    await this.#thread?.terminate();
  }

  async #next(): Promise<string> {
    return ((await this.#messages.next()).value as string[])[0]!;
  }
}
