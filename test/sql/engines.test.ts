// What both engines do alike, on a real PostgreSQL and a real file.
import path from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startPostgres } from "../support/postgres.mjs";
import { build, typeErrors } from "../support/project.js";
import { connect, errorCodeOf, textOf } from "../support/wire.js";
import { hasPostgres, hasSqlite, openSqlite, sqlProject } from "./support.js";

const schemaWith = (key) => `
  create table teams (id integer primary key, name text not null);
  create table notes (
    id ${key} primary key,
    team integer references teams,
    owner text not null default 'nobody',
    title text not null constraint one_title unique constraint has_title check (title <> '')
  );
  insert into teams values (1, 'red');`;

const HANDLERS = `
import { ToolError } from "toolwright/runtime";
import type { ReadHandler, WriteHandler } from "../generated/types.js";

export const read: ReadHandler = ({ text, params }, { databases }) => databases.db.query(text, params);
export const write: WriteHandler = ({ texts, ending }, { databases: { db } }) =>
  db.transaction(async ({ query }) => {
    const results = await Promise.all(
      texts.map((text) => query<{ n: number }>(text).catch((error) => (ending === "catch" ? undefined : Promise.reject(error)))),
    );
    if (ending === "throw") throw new ToolError("No.", { code: "changed-mind" });
    if (ending === "hang") await new Promise(() => {});
    return results.at(-1)?.rows;
  });
`;

const UNIT_TEST = `
import { createContext } from "toolwright/testing";
import { read } from "./handlers/db.js";

await read({ text: "" }, createContext({ databases: { db: { query: async (text: string) => ({ rows: [text], count: 0 }) } } }));
`;

const ENGINES = {
  postgres: {
    isThere: hasPostgres,
    schema: schemaWith("serial"),
    anyOf: "= any({ids})",
    mark: "$1",
    counting: "select n from (select generate_series(1, 10000000) as n) numbers where 1 / (5000 - n) is not null",
    endless: "select pg_sleep(600)::text as slept",
    foreignKey: "notes_team_fkey",
    unique: "one_title",
    async start() {
      const server = await startPostgres(this.schema);
      const running = "select from pg_stat_activity where state = 'active' and usename = 'app'";
      return { ...server, isBusy: async () => (await server.query(running)).length > 0 };
    },
  },
  sqlite: {
    isThere: hasSqlite,
    schema: schemaWith("integer"),
    anyOf: "in (select value from json_each({ids}))",
    mark: "?",
    counting: "with recursive numbers(n) as (select 1 union all select n + 1 from numbers) select n from numbers",
    endless: "with recursive c(n) as (select 1 union all select n + 1 from c) select count(*) as n from c, teams",
    foreignKey: "notes (team) references teams",
    unique: "notes.title",
    start(dir) {
      const file = path.join(dir, "app.db");
      const database = openSqlite(file).exec(this.schema);
      database.pragma("busy_timeout = 0");
      return {
        url: file,
        query: (text) => database.prepare(text)[text.startsWith("select") ? "all" : "run"](),
        close: () => database.close(),
        // A statement that is running holds a lock on the file.
        isBusy() {
          try {
            return !database.exec("begin exclusive; commit");
          } catch {
            return true;
          }
        },
      };
    },
  },
};

describe.for(Object.keys(ENGINES).filter((name) => ENGINES[name].isThere))("%s", (name) => {
  const engine = ENGINES[name];
  const texts = { texts: "string[]", "ending?": "string" };
  const writing = { hints: ["destructive"], input: texts, handler: "../handlers/db.ts#write" };
  const tools = {
    find: {
      input: { "title?": "string" },
      sql: "select title, '{title}' as text from notes -- {nothing}\nwhere cast({title} as text) is null or title = {title} order by id",
    },
    among: { input: { ids: "integer[]" }, sql: `select name from teams where id ${engine.anyOf}` },
    mine: "select title from notes where owner = {principal.claims.tenant} and length(title) > {config.floor}",
    one: { sql: { query: "select title from notes", returns: "row" } },
    many: { sql: { query: engine.counting, maxRows: 3 } },
    declared: {
      output: { rows: { type: "array", items: { fields: { n: "integer" } } } },
      sql: { query: engine.counting, maxRows: 1 },
    },
    "count-to": {
      input: { to: "integer" },
      sql: {
        query: `with recursive c(n) as (select 1 where {to} > 0 union all select n + 1 from c where n < {to})
          select max(n) as n from c, teams group by name`,
        returns: "row",
      },
    },
    endless: engine.endless,
    brief: { timeout: 1, sql: engine.endless },
    add: {
      hints: ["additive"],
      input: { title: "string", "team?": "integer" },
      sql: { query: "insert into notes (title, team) values ({title}, {team}) returning title, team", returns: "row" },
    },
    "add-three": {
      hints: ["additive"],
      input: { last: "string" },
      sql: {
        query: [
          "insert into notes (title) values ('first')",
          "insert into notes (title) values ('second'), ({last}) returning title",
        ],
        maxRows: 1,
      },
    },
    "add-and-stall": {
      hints: ["additive"],
      timeout: 1,
      sql: { query: ["insert into notes (title) values ('lost')", engine.endless] },
    },
    claim: { hints: ["destructive"], sql: { query: "update notes set owner = 'north'", returns: "count" } },
    "delete-one": { hints: ["destructive"], sql: { query: "delete from notes returning title", returns: "row" } },
    read: { input: { text: "string", "params?": "any[]" }, handler: "../handlers/db.ts#read" },
    write: writing,
    "write-briefly": { ...writing, timeout: 1 },
    "write-apart": { ...writing, isolate: true },
    "write-as-reader": { ...writing, hints: ["read-only"], handler: "../handlers/reader.js#write" },
  };
  let project, database;
  beforeAll(async () => {
    const files = {
      "unit.ts": UNIT_TEST,
      "handlers/db.ts": HANDLERS,
      "handlers/reader.js": 'export { write } from "./db.js";',
    };
    project = await build(sqlProject(name, engine.schema, tools, files));
    database = await engine.start(project.dir);
  });
  afterAll(() => database?.close());

  async function start(args = []) {
    await database.query("delete from notes");
    return connect(project.server, { args, env: { DATABASE_URL: database.url } });
  }
  const titles = async () => (await database.query("select title from notes order by id")).map(({ title }) => title);
  const insert = (title) => `insert into notes (title) values ('${title}')`;

  test("the project has no warning, and its types hold", () => {
    expect(project.diagnostics).toEqual([]);
    expect(typeErrors(project.dir)).toBe("");
  });

  test("arguments, lists, claims and settings are bound, and never become text", async () => {
    const wire = await start(["--principal", '{"id":"ada","claims":{"tenant":"north"}}']);
    const title = "'); delete from notes; -- {title} $1 ?";
    expect(await wire.data("add", { title })).toEqual({ title, team: null });
    await wire.data("add", { title: "ab", team: 1 });
    expect(await wire.data("find", { title })).toEqual({ rows: [{ title, text: "{title}" }] });
    expect((await wire.data("find")).rows).toHaveLength(2);
    expect(await wire.data("among", { ids: [3, 1] })).toEqual({ rows: [{ name: "red" }] });
    expect(await wire.data("among", { ids: [] })).toEqual({ rows: [] });
    expect(await wire.data("mine")).toEqual({ rows: [] });
    expect(await wire.data("claim")).toEqual({ count: 2 });
    expect(await wire.data("mine")).toEqual({ rows: [{ title }] });
    expect(errorCodeOf(await (await start()).call("mine"))).toBe("no-identity");
  });

  test("a row is exactly one, and a cut says so without reading on", async () => {
    const wire = await start();
    expect(errorCodeOf(await wire.call("one"))).toBe("not-found");
    expect(await wire.data("add-three", { last: "third" })).toEqual({ rows: [{ title: "second" }], truncated: true });
    for (const tool of ["one", "delete-one"]) expect(errorCodeOf(await wire.call(tool))).toBe("several-rows");
    expect(await titles()).toEqual(["first", "second", "third"]);
    expect(await wire.data("many")).toEqual({ rows: [{ n: 1 }, { n: 2 }, { n: 3 }], truncated: true });
    expect(await wire.data("declared")).toEqual({ rows: [{ n: 1 }], truncated: true });
  });

  test("a broken constraint is named, and its list leaves nothing", async () => {
    const wire = await start();
    for (const [tool, input, constraint] of [
      ["add-three", { last: "first" }, engine.unique],
      ["add-three", { last: "" }, "has_title"],
      ["add", { title: "a", team: 9 }, engine.foreignKey],
    ]) {
      const result = await wire.call(tool, input);
      expect([errorCodeOf(result), textOf(result)]).toEqual(["constraint", expect.stringContaining(constraint)]);
    }
    expect(await titles()).toEqual([]);
  });

  test("a cancellation and a deadline stop the statement, and other calls go on meanwhile", async () => {
    const wire = await start();
    // They reach the server together, so the short ones find themselves behind the long one.
    wire.output.cork();
    const [before, endless, after] = ["find", "endless", "find"].map((tool) => wire.send("tools/call", { name: tool }));
    wire.output.uncork();
    for (const { result } of await Promise.all([before, after])) expect(result.structuredContent).toEqual({ rows: [] });
    await expect.poll(database.isBusy).toBe(true);
    await wire.cancel(endless);
    await expect.poll(database.isBusy).toBe(false);
    for (const tool of ["brief", "add-and-stall"]) {
      expect(errorCodeOf(await wire.call(tool))).toBe("timeout");
      await expect.poll(database.isBusy).toBe(false);
    }
    expect(errorCodeOf(await wire.call("write-briefly", { texts: [insert("kept")], ending: "hang" }))).toBe("timeout");
    await wire.data("add", { title: "kept" });
    expect((await wire.data("find")).rows).toMatchObject([{ title: "kept" }]);
  });

  test("a read-only handler cannot write, nor leave its transaction", async () => {
    const wire = await start();
    const sent = { text: `select name from teams where id = ${engine.mark}`, params: [1] };
    expect(JSON.parse(textOf(await wire.call("read", sent)))).toEqual({ rows: [{ name: "red" }], count: 0 });
    expect(errorCodeOf(await wire.call("read", { text: insert("a") }))).toBe("not-read-only");
    expect(errorCodeOf(await wire.call("write-as-reader", { texts: [insert("a")] }))).toBe("not-read-only");
    const ways = [
      "commit",
      "/* */ ; END",
      "set transaction read write",
      "pragma query_only = off",
      "explain pragma query_only = off",
      "select 1; commit",
    ];
    for (const way of ways) {
      await wire.call("write-as-reader", { texts: [way, insert("a")], ending: "catch" });
      expect((await wire.call("read", { text: way })).isError, way).toBe(true);
    }
    expect(textOf(await wire.call("read", { text: "select 1 as a, 2 as a" }))).toContain('Two columns are named "a"');
    expect(await titles()).toEqual([]);
  });

  test.for(["write", "write-apart"])("the transaction of %s commits whole or not at all", async (tool) => {
    const wire = await start();
    expect(errorCodeOf(await wire.call(tool, { texts: [insert("a")], ending: "throw" }))).toBe("changed-mind");
    expect(errorCodeOf(await wire.call(tool, { texts: [insert("a"), insert("a")] }))).toBe("constraint");
    expect(await titles()).toEqual([]);
    const list = [insert("a"), "create temp table scratch as select 7 as n", "select n from scratch"];
    expect(textOf(await wire.call(tool, { texts: list }))).toBe('[{"n":7}]');
    expect(errorCodeOf(await wire.call(tool, { texts: list.slice(2) }))).toBe("sql-failed");
    // A handler that swallows this error must not be told that the rest was committed.
    const fatal = name === "sqlite" ? insert("a").replace("insert", "insert or rollback") : insert("a");
    expect(errorCodeOf(await wire.call(tool, { texts: [insert("b"), fatal, insert("c")], ending: "catch" }))).toBe(
      "sql-failed",
    );
    expect(await titles()).toEqual(["a"]);
  });

  test("reads that go out together keep their own results, whichever of them fails or turns out slow", async () => {
    const wire = await start();
    const count = (to) => wire.send("tools/call", { name: "count-to", arguments: { to } });
    const burst = (list) => {
      wire.output.cork();
      const sent = list.map(count);
      wire.output.uncork();
      return sent;
    };
    const numbers = Array.from({ length: 60 }, (_, index) => index + 1);
    const answersOf = async (sent) => (await Promise.all(sent)).map(({ result }) => result.structuredContent?.n);
    for (let round = 0; round < 3; round++) expect(await answersOf(burst(numbers))).toEqual(numbers);
    expect(await answersOf(burst(numbers.with(40, 0)))).toEqual(numbers.with(40, undefined));
    const sent = burst(numbers.with(40, 2e9));
    expect(await answersOf(sent.toSpliced(40, 1))).toEqual(numbers.toSpliced(40, 1));
    await expect.poll(database.isBusy).toBe(true);
    await wire.cancel(sent[40]);
    await expect.poll(database.isBusy).toBe(false);
  });

  test("many writes and reads at once each get their own answer", async () => {
    const wire = await start();
    const all = Array.from({ length: 100 }, (_, index) => `note ${index}`);
    const roundTrip = async (title) => (
      await wire.data("add", { title }), (await wire.data("find", { title })).rows[0].title
    );
    expect(await Promise.all(all.map(roundTrip))).toEqual(all);
    wire.server.child.stdin.end();
    expect(await wire.server.exited).toBe(0);
  });
});
