// A process that runs SQLite's statements. Nothing but the end of its process can stop one.
import fs from "node:fs";
import { createRequire } from "node:module";
import readline from "node:readline";
import type BetterSqlite from "better-sqlite3";
import { errorCode, errorMessage } from "../../../contract/errors.js";
import type { Outcome, Work } from "../engine.js";
import { Connection } from "./connection.js";
import { REPLY_FD, type Reply, type Request, SLICE_MS } from "./messages.js";

/** A write costs as much as a quick read, but the server should have replies to work on meanwhile. */
const REPLIES_A_WRITE = 16;

const [driverFile, file] = process.argv.slice(2) as [string, string];
const Driver = loadDriver();
const connections: { read?: Connection; write?: Connection } = {};
/** That of the open transaction. */
let current: Connection | undefined;

function failure(code: string, message: string): Error {
  return Object.assign(new Error(message), { code });
}

function loadDriver(): typeof BetterSqlite | Error {
  try {
    const loaded = createRequire(driverFile)(driverFile) as typeof BetterSqlite;
    new loaded(":memory:").close();
    return loaded;
  } catch (error) {
    return failure("NO_DRIVER", errorMessage(error));
  }
}

function connect(mode: "read" | "write"): Connection {
  if (connections[mode]) return connections[mode];
  if (Driver instanceof Error) throw Driver;
  if (!fs.existsSync(file)) throw failure("CANNOT_OPEN", `${file} does not exist`);
  const database = new Driver(file, { fileMustExist: true });
  // A connection that is opened read-only could not undo what a killed writer has left half done.
  if (mode === "read") database.pragma("query_only = on");
  return (connections[mode] = new Connection(database));
}

/** They share a transaction, since to lock the file costs more than a quick read. All were asked for before it began. */
function readAll(works: readonly Work[], isWatched: boolean): void {
  const until = performance.now() + SLICE_MS;
  const replies: Reply[] = [];
  for (const [index, work] of works.entries()) {
    if (replies.length === (isWatched ? 1 : REPLIES_A_WRITE)) send(...replies.splice(0));
    if (index > 0 && performance.now() > until) {
      replies.push({ isLeft: true });
      break;
    }
    replies.push(
      attempt(() => {
        if (!current?.database.inTransaction) begin("read");
        return current!.run(work);
      }),
    );
  }
  end("rollback");
  send(...replies);
}

function begin(mode: "read" | "write"): void {
  const connection = connect(mode);
  // A transaction that reads first could not wait for its turn to write.
  connection.command(mode === "write" ? "begin immediate" : "begin");
  current = connection;
}

/** After some errors, SQLite has rolled back by itself. */
function stillOpen(): Connection {
  if (!current?.database.inTransaction) throw failure("ALREADY_FAILED", "");
  return current;
}

function end(command: "commit" | "rollback"): Reply {
  const reply = command === "commit" ? attempt(() => stillOpen().command(command)) : {};
  if (current?.database.inTransaction) current.command("rollback");
  // A temporary table would be there for the next transaction.
  if (current === connections.write && current?.hasTemporaryObjects()) {
    current.database.close();
    delete connections.write;
  }
  current?.forgetTransaction();
  current = undefined;
  return reply;
}

function attempt(work: () => Outcome | void): Reply {
  try {
    return work() ?? {};
  } catch (error) {
    const code = errorCode(error);
    const keys = code === "SQLITE_CONSTRAINT_FOREIGNKEY" ? current!.foreignKeysAtStake() : [];
    return { error: { code, message: errorMessage(error) + (keys.length > 0 ? `: ${keys.join(", or ")}` : "") } };
  }
}

function send(...replies: Reply[]): void {
  fs.writeFileSync(REPLY_FD, `${JSON.stringify(replies)}\n`);
}

readline
  .createInterface({ input: process.stdin })
  .on("close", () => {
    for (const { database } of Object.values(connections)) database.close();
  })
  .on("line", (line) => {
    const request = JSON.parse(line) as Request;
    if ("begin" in request) return send(attempt(() => begin(request.begin)));
    if ("run" in request) return send(attempt(() => stillOpen().run(request.run)));
    if ("end" in request) return send(end(request.end));
    readAll(request.reads, request.isWatched);
  });
send({});
