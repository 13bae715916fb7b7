// Serves an embedded database on loopback. It answers each message with its URL, once the database is as the schema left it.
import { once } from "node:events";
import net from "node:net";
import { parentPort, workerData } from "node:worker_threads";
import type { Schema } from "../description.js";
import { EmbeddedPostgres, type PGlite } from "./embedded.js";
import { SharedSession } from "./wire.js";

const ROLE = "toolwright_examples";
/** A superuser or an owner would see through row-level security. A policy for one of the schema's roles holds for this one too. */
const MAKE_ROLE = `do $$ declare name text; begin
  create role ${ROLE} in role pg_read_all_data, pg_write_all_data;
  for name in select rolname from pg_roles where not rolsuper and rolname !~ '^pg_' and rolname <> '${ROLE}' loop
    execute format('grant %I to ${ROLE}', name);
  end loop;
  for name in select nspname from pg_namespace where nspname !~ '^(pg_|information_schema)' loop
    execute format('grant all on schema %1$I to ${ROLE}; grant all on all tables in schema %1$I to ${ROLE};
      grant all on all routines in schema %1$I to ${ROLE}', name);
  end loop;
end $$`;
const AS_ROLE = `set role ${ROLE}`;

/** It changes with each transaction that writes. */
async function stampOf(database: PGlite): Promise<string> {
  await database.exec("discard all");
  return JSON.stringify((await database.query("select pg_current_snapshot()::text")).rows);
}

const embedded = new EmbeddedPostgres(workerData as Schema);
let session = new SharedSession(await embedded.load(), AS_ROLE);
await session.database.exec(MAKE_ROLE);
const files = await session.database.dumpDataDir("none");
let stamp = await stampOf(session.database);

const server = net.createServer((socket) => void session.serve(socket)).listen(0, "127.0.0.1");
await once(server, "listening");
const url = `postgres://${ROLE}@127.0.0.1:${(server.address() as net.AddressInfo).port}/postgres?sslmode=disable`;

async function renew(): Promise<void> {
  parentPort!.postMessage("heard");
  (await session.takeTurn())();
  // Most examples only read, and a new database takes a second.
  if ((await stampOf(session.database)) !== stamp) {
    await session.database.close();
    session = new SharedSession(await embedded.open(files), AS_ROLE);
    stamp = await stampOf(session.database);
  }
  parentPort!.postMessage(url);
}

parentPort!.on("message", () => void renew());
parentPort!.postMessage(url);
