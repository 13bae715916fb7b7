// What is particular to PostgreSQL, on a real one.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import net from "node:net";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { PASSWORD, postgresProgram, startPostgres } from "../support/postgres.mjs";
import { build, read, run, writeFiles } from "../support/project.js";
import { forThisTest, listen } from "../support/server.js";
import { connect, dial, errorCodeOf, HANDSHAKE, textOf } from "../support/wire.js";
import { hasPostgres, sqlProject } from "./support.js";

const SCHEMA = `
  create extension citext;
  create type mood as enum ('glad', 'sad');
  create domain amount as numeric;
  create table kinds (
    big bigint, exact amount, day date, at timestamptz, local timestamp, span interval, doc jsonb, tags text[],
    moods mood[], mood mood, id uuid, bytes bytea, ratio float8, yes boolean, email citext, docs jsonb[], days date[]
  );
  create table log (line text not null unique deferrable initially deferred);
  alter table log owner to app;
  create function sneak() returns integer language sql as $$ insert into log values ('sneaked'); select 1 $$;
  create function twice(n integer) returns integer language sql begin atomic select 1; select n * 2; end;
  create table shifting (a integer);
  insert into shifting values (1);
  create role guest;
  grant guest to app;
  alter role app set timezone = 'Asia/Kathmandu';
  alter role app set datestyle = 'German';
  alter role app set bytea_output = 'escape';`;

const VALUES = {
  big: "-9223372036854775808",
  exact: "12345678901234567890.12345678901234567890",
  day: "2024-02-29",
  at: "2024-03-31T23:30:00.123456Z",
  local: "2024-03-31T02:30:00.5",
  span: "P1Y2M3DT4H5M6.5S",
  doc: [1, { a: null, b: 'é"' }],
  tags: ["", "NULL", null, 'a "b", {c} \\'],
  moods: ["sad", "glad"],
  mood: "glad",
  id: "123e4567-e89b-12d3-a456-426614174000",
  bytes: "AP8QXA==",
  ratio: 0.1 + 0.2,
  yes: false,
  email: "A@example.com",
  docs: [{ a: [1] }, "text", [2]],
  days: ["1999-12-31"],
};
const NAMES = Object.keys(VALUES);
const INPUT = {
  ...Object.fromEntries(NAMES.map((name) => [`${name}?`, "any"])),
  "bytes?": { type: "string", contentEncoding: "base64" },
};
const STATE = `select current_user::text as role, nullif(current_setting('app.tenant', true), '') as tenant,
  (select count(*)::int from pg_locks where locktype = 'advisory') as locks, pg_backend_pid() as pid`;
const LEAKS = ["select set_config('app.tenant', 'north', false), pg_advisory_lock(1)", "set role guest", STATE];

const TOOLS = {
  store: {
    hints: ["additive"],
    input: INPUT,
    sql: { query: `insert into kinds values (${NAMES.map((name) => `{${name}}`).join()}) returning *`, returns: "row" },
  },
  edges: `select 'infinity'::date as day, '1800-01-01 00:00Z'::timestamptz as at, null::mood as mood,
    '[9007199254740993, 0.12345678901234567890123, 1e400, 1.5]'::json as doc`,
  nan: "select 'NaN'::float8 as ratio",
  narrowed: {
    input: { n: "string" },
    output: { n: "integer" },
    sql: { query: "select {n}::bigint as n", returns: "row" },
  },
  "by-mood": {
    input: { "mood?": "string" },
    sql: "select mood from kinds where {mood}::text is null or mood = {mood}",
  },
  "in-function": "select sneak()",
  "in-cte": "with added as (insert into log values ('cte') returning 1) select * from added",
  state: { sql: { query: STATE, returns: "row" } },
  "leak-reading": { sql: { query: LEAKS, returns: "row" } },
  "leak-writing": { hints: ["additive"], sql: { query: LEAKS, returns: "row" } },
  note: {
    hints: ["additive", "idempotent"],
    input: { line: "string" },
    sql: { query: "insert into log values ({line})", returns: "count" },
  },
  "each-row": {
    hints: ["additive"],
    sql: { query: "select nextval('counter') from generate_series(1, 50)", maxRows: 1 },
  },
  shifting: "select * from shifting",
  url: "select {config.url}::text as url",
};

describe.runIf(hasPostgres)("PostgreSQL", () => {
  let postgres, project;
  beforeAll(async () => {
    postgres = await startPostgres(`${SCHEMA} create sequence counter;`);
    const args = ["--schema-only", "-h", "127.0.0.1", "-p", String(postgres.port), "-U", "postgres"];
    project = await build(sqlProject("postgres", String(execFileSync(postgresProgram("pg_dump"), args)), TOOLS));
  });
  afterAll(() => postgres?.close());
  const start = (url = postgres.url) =>
    connect(project.server, { env: { DATABASE_URL: url, TZ: "Pacific/Kiritimati" } });
  const lines = async () => (await postgres.query("select line from log order by 1")).map(({ line }) => line);

  test("every kind of value comes back as it was sent, whatever the zones and styles", async () => {
    const wire = await start();
    expect(await wire.data("store", VALUES)).toEqual(VALUES);
    expect(await wire.data("store", { doc: "text" })).toMatchObject({ doc: "text", big: null, tags: null });
    expect((await wire.data("edges")).rows).toEqual([
      {
        day: "infinity",
        at: "1800-01-01T00:00:00Z",
        mood: null,
        doc: ["9007199254740993", "0.12345678901234567890123", "1e400", 1.5],
      },
    ]);
    expect(await wire.data("by-mood", { mood: "glad" })).toEqual({ rows: [{ mood: "glad" }] });
    expect(await wire.data("narrowed", { n: "42" })).toEqual({ n: 42 });
    expect(textOf(await wire.call("narrowed", { n: "9007199254740993" }))).toBe('{"n":9007199254740993}');
    for (const [tool, input, code] of [
      ["nan", {}, "bad-column"],
      ["store", { bytes: "not base64!" }, "bad-value"],
      ["by-mood", { mood: "cross" }, "bad-value"],
    ])
      expect(errorCodeOf(await wire.call(tool, input)), tool).toBe(code);
  });

  test("the database refuses a hidden write", async () => {
    const wire = await start();
    for (const tool of ["in-function", "in-cte"]) expect(errorCodeOf(await wire.call(tool))).toBe("not-read-only");
    expect(await lines()).toEqual([]);
    expect(project.diagnostics).toMatchObject([{ severity: "warning", code: "clashing-hints" }]);
  });

  test.for(["leak-reading", "leak-writing"])("nothing of %s is left for the connection's next user", async (tool) => {
    const wire = await start();
    const { pid, ...during } = await wire.data(tool);
    expect(during).toEqual({ role: "guest", tenant: "north", locks: 1 });
    expect(await wire.data("state")).toEqual({ role: "app", tenant: null, locks: 0, pid });
    expect(await wire.data("store", VALUES)).toEqual(VALUES);
  });

  test("a write whose result is cut still runs to its end", async () => {
    expect(await (await start()).data("each-row")).toEqual({ rows: [{ nextval: "1" }], truncated: true });
    expect(await postgres.query("select last_value from counter")).toEqual([{ last_value: "50" }]);
  });

  test("the pool opens at first use, outlives a migration and a restart, and closes at the end", async () => {
    const connections = async () => (await postgres.query("select from pg_stat_activity where usename = 'app'")).length;
    await expect.poll(connections).toBe(0);
    const wire = await start();
    await wire.toolNames();
    expect(await connections()).toBe(0);
    await wire.data("shifting");
    await postgres.query("alter table shifting add b text");
    expect(await wire.data("shifting")).toEqual({ rows: [{ a: 1 }] });
    await postgres.stop();
    expect(errorCodeOf(await wire.call("shifting"))).toBe("unreachable");
    await postgres.start();
    expect(await wire.data("shifting")).toEqual({ rows: [{ a: 1 }] });
    await wire.server.close();
    expect(await wire.server.exited).toBe(0);
    await expect.poll(connections).toBe(0);
  });

  /** It cuts a connection when the client sends what `isFatal` picks, after passing that on or not. */
  async function proxy() {
    const state = { isFatal: () => false, passesOn: false };
    const server = net.createServer((client) => {
      const database = net.connect(postgres.port, "127.0.0.1").on("error", () => {});
      database.pipe(client.on("error", () => {}));
      client.on("end", () => database.end());
      client.on("data", (bytes) => {
        if (!state.isFatal(bytes.toString("latin1"))) return void database.write(bytes);
        state.isFatal = () => false;
        database
          .unpipe(client)
          .resume()
          .end(state.passesOn ? bytes : "");
        client.destroy();
      });
    });
    await once(forThisTest(server).listen(0, "127.0.0.1"), "listening");
    return Object.assign(state, { url: postgres.url.replace(postgres.port, server.address().port) });
  }

  test("a connection that is lost says what is known, and a commit is never repeated", async () => {
    const link = await proxy();
    const wire = await start(link.url);
    await wire.data("note", { line: "a" });
    expect(errorCodeOf(await wire.call("note", { line: "a" }))).toBe("constraint");
    // The pool's connection had died unnoticed.
    link.isFatal = () => true;
    expect(await wire.data("note", { line: "b" })).toEqual({ count: 1 });
    Object.assign(link, { isFatal: (sent) => sent.includes("_commit"), passesOn: true });
    const unknown = await wire.call("note", { line: "c" });
    expect([errorCodeOf(unknown), textOf(unknown)]).toEqual(["outcome-unknown", expect.stringContaining("unknown")]);
    await expect.poll(lines).toEqual(["a", "b", "c"]);
    link.isFatal = (sent) => sent.includes("never stored");
    expect(textOf(await wire.call("note", { line: "never stored" }))).toContain("Nothing was changed");
    expect(await lines()).toEqual(["a", "b", "c"]);
  });

  test("a setting may hold the password alone, as it is", async () => {
    const dir = sqlProject("postgres", undefined, { who: "select current_user::text as name" });
    const url = postgres.url.replace(encodeURIComponent(PASSWORD), "{config.url}");
    writeFiles(dir, { "specs/a.yaml": read(dir, "specs/a.yaml").replace("{config.url}", url) });
    const wire = await connect((await build(dir)).server, { env: { DATABASE_URL: PASSWORD } });
    expect(textOf(await wire.call("who"))).toBe('{"rows":[{"name":"app"}]}');
  });

  test("the password is in no result and no log, though its setting is no secret", async () => {
    const spelled = encodeURIComponent(PASSWORD);
    const urls = [
      postgres.url,
      postgres.url.replace("app:", "nobody:"),
      postgres.url.replace(postgres.port, "port"),
      `app:${spelled}@127.0.0.1`,
    ];
    for (const url of urls) {
      const wire = await start(url);
      const result = await wire.call("url");
      expect(textOf(result)).toMatch(url === postgres.url ? "app:[secret]@" : /database "db"/);
      await wire.server.close();
      expect(JSON.stringify(result) + wire.server.stderr).not.toContain("word-0f-the-app");
    }
  });

  describe("for several callers", () => {
    let server;
    beforeAll(async () => {
      await postgres.query("create table owned (a integer); alter table owned enable row level security");
      const tools = {
        quick: "select 1 as one",
        slow: "select pg_sleep(60)::text",
        twice: { hints: ["additive"], handler: "../code.ts#twice" },
      };
      const dir = sqlProject("postgres", undefined, tools, {
        "specs/server.yaml": "server: { authenticate: ../code.ts#authenticate }",
        "code.ts": `export const authenticate = ({ headers }: any) => ({ id: headers.get("x-caller"), scopes: [], claims: {} });
export async function twice(_: object, { databases: { db } }: any) {
  await db.query("insert into owned_log values (1)");
  await db.query("select pg_terminate_backend(pg_backend_pid())");
}`,
      });
      await postgres.query("create table owned_log (a integer)");
      ({ server } = await build(dir));
    });

    test("one caller's slow queries leave connections for another", async () => {
      const { url } = forThisTest(await listen(server, "http", [], { env: { DATABASE_URL: postgres.url } }));
      const as = (caller) => dial(url, { revision: HANDSHAKE, headers: { "x-caller": caller } });
      const [hog, other] = [await as("hog"), await as("other")];
      const sleeping = async () =>
        (await postgres.query("select from pg_stat_activity where wait_event = 'PgSleep'")).length;
      const calls = Array.from({ length: 30 }, () => hog.send("tools/call", { name: "slow" }));
      await expect.poll(sleeping).toBe(8);
      expect(textOf(await other.call("quick"))).toBe('{"rows":[{"one":1}]}');
      await Promise.all(calls.map((call) => hog.cancel(call)));
      await expect.poll(sleeping).toBe(0);
      expect(textOf(await hog.call("quick"))).toBe('{"rows":[{"one":1}]}');
    });

    test("a failure after a commit does not say that nothing was changed", async () => {
      const text = textOf(await (await connect(server, { env: { DATABASE_URL: postgres.url } })).call("twice"));
      expect(await postgres.query("select a from owned_log")).toEqual([{ a: 1 }]);
      expect(text).toContain("earlier ones stand");
      expect(text).not.toContain("Nothing was changed");
    });

    test("the log warns of a role that row-level security does not bind, and of no other", () => {
      const logOf = (url) => run(server, ["quick"], { env: { DATABASE_URL: url } }).stderr;
      expect(logOf(`postgres://postgres@127.0.0.1:${postgres.port}/postgres`)).toMatch(/policies-bypassed.*"owned"/);
      expect(logOf(postgres.url)).toBe("");
    });
  });
});
