// A query by primary key, against MCP Toolbox and against a handler that calls the driver with no guard.
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { PASSWORD, startPostgres } from "../support/postgres.mjs";
import { onHttp, onStdio, throughputs } from "./load.mjs";
import { generate, report, ROOT } from "./measure.mjs";
import { TOOLBOX, toolbox } from "./toolbox.mjs";

const ROWS = 10_000;
const REVISION = "2025-06-18";
const QUERY = "select id, title, status, priority from tickets where id = ";
const SCHEMA =
  "create table tickets (id integer primary key, title text not null, status text not null, priority integer not null);";
const DATA = `with recursive ids(n) as (select 1 union all select n + 1 from ids where n < ${ROWS})
  insert into tickets select n, 'Ticket ' || n || '.', 'open', n % 5 from ids;`;
const UNGUARDED = {
  sqlite: `import Database from "better-sqlite3";
    const statement = new Database(process.env.DATABASE_URL).prepare("${QUERY}?");
    export default ({ id }) => ({ rows: statement.all(id) });`,
  postgres: `import pg from "pg";
    const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
    export default async ({ id }) => ({ rows: (await pool.query({ name: "ticket", text: "${QUERY}$1", values: [id] })).rows });`,
};

async function call(send, count) {
  const id = (count % ROWS) + 1;
  const result = await send("tools/call", { name: "ticket", arguments: { id } });
  if (!result.content?.[0].text.includes(`"Ticket ${id}."`))
    throw new Error(`A wrong answer: ${JSON.stringify(result)}`);
}

function ownServer(scratch, engine, url, isGuarded) {
  const dir = fs.mkdtempSync(path.join(scratch, "project-"));
  const row = { fields: { id: "integer", title: "string", status: "string", priority: "integer" } };
  const backend = isGuarded
    ? { sql: `${QUERY}{id}` }
    : { handler: "../ticket.js", output: { rows: { type: "array", items: row } } };
  const spec = {
    server: { external: ["pg", "better-sqlite3"] },
    config: { url: { type: "string", env: "DATABASE_URL", secret: engine === "postgres" } },
    databases: isGuarded ? { desk: { engine, url: "{config.url}", schema: "../schema.sql" } } : undefined,
    tools: { ticket: { description: "Read a ticket.", hints: ["read-only"], input: { id: "integer" }, ...backend } },
  };
  fs.mkdirSync(path.join(dir, "specs"));
  const files = { "specs/tools.yaml": JSON.stringify(spec), "schema.sql": SCHEMA, "ticket.js": UNGUARDED[engine] };
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(dir, name), text);
  return { args: [generate(dir)], env: { DATABASE_URL: url }, revision: REVISION };
}

async function compare(title, scratch, engine, url, peer) {
  const servers = [
    [TOOLBOX, peer],
    ["Toolwright", ownServer(scratch, engine, url, true)],
    ["A handler on the bare driver, unguarded", ownServer(scratch, engine, url, false)],
  ];
  const plan = { call, warmUpMs: 2000, turns: 21 };
  report(`${title} on stdio, 64 in flight`, "calls/s", await throughputs(servers, onStdio, plan), TOOLBOX);
  report(`${title} on HTTP, 32 connections`, "calls/s", await throughputs(servers, onHttp, plan), TOOLBOX);
}

export default async function run() {
  const { SQLITE_DRIVER } = process.env;
  if (!SQLITE_DRIVER) throw new Error("Set SQLITE_DRIVER to the folder of an installed better-sqlite3.");
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "toolwright-bench-"));
  process.on("exit", () => fs.rmSync(scratch, { recursive: true }));
  fs.mkdirSync(path.join(scratch, "node_modules"));
  for (const name of ["pg", "@electric-sql", "better-sqlite3"]) {
    const target = name === "better-sqlite3" ? SQLITE_DRIVER : path.join(ROOT, "node_modules", name);
    fs.symlinkSync(target, path.join(scratch, "node_modules", name), "junction");
  }

  const file = path.join(scratch, "desk.db");
  const Database = createRequire(import.meta.url)(SQLITE_DRIVER);
  new Database(file).exec(SCHEMA + DATA).close();
  await compare(
    "SQLite",
    scratch,
    "sqlite",
    file,
    await toolbox(scratch, { kind: "sqlite", database: file }, `${QUERY}?`),
  );

  const postgres = await startPostgres(`${SCHEMA} ${DATA} analyze`);
  try {
    const address = {
      host: "127.0.0.1",
      port: String(postgres.port),
      database: "postgres",
      user: "app",
      password: PASSWORD,
    };
    await compare(
      "PostgreSQL",
      scratch,
      "postgres",
      postgres.url,
      await toolbox(scratch, { kind: "postgres", ...address }, `${QUERY}$1`),
    );
  } finally {
    await postgres.close();
  }
}
