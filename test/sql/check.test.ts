// What the compiler learns from a schema.
import fs from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { analyse, check, generate } from "../../generator/compile.js";
import { recordInputs } from "../../generator/shared/inputs.js";
import { schemaFilesIn } from "../../generator/sql/schema-files.js";
import { build, makeFolder, read, snapshot, toolwright, writeFiles } from "../support/project.js";
import { brief, hasSqlite, sqlProject, withDrivers } from "./support.js";

const SCHEMA = `
  create table teams (id integer primary key, name text not null);
  create table notes (id integer primary key, team integer references teams, title text not null, done boolean not null);
  create view titled as select teams.name, notes.title from teams left join notes on notes.team = teams.id;
  create view newest as select title from notes order by id desc;`;
const ONLY_POSTGRES = `create type mood as enum ('glad', 'sad'); create table "Person" (mood mood not null, "fullName" text);`;

/** Each column's name says whether it can be NULL: `y` for yes, and `n` for no. */
const NULLS = {
  both: [
    "select id as n1, team as y, title as n2, 1 as n3, coalesce(team, 0) as n4 from notes",
    "select t.name as n, o.title as y from teams t left join notes o on o.team = t.id",
    "select t.name as y, o.title as y2 from teams t full join notes o on o.team = t.id",
    "select a.title as n1, b.name as n2 from notes a join teams b on b.id = a.team",
    "select b.title as y from notes a left join notes b on b.id = a.team",
    "select s.title as y from teams left join (select team, title from notes group by team, title) s on s.team = id",
    "select title as y from titled",
    "select title as n from newest",
    "select count(*) as n, max(id) as y1, sum(id) as y2 from notes",
    "select title as n1, count(*) as n2 from notes group by title",
    "select (select title from notes limit 1) as y, name as n from teams",
    "select y from (select (select title from notes limit 1) as y) s",
    "select id as y from notes union all select team from notes",
    "with own as (select id, team from notes) select id as n, team as y from own",
    "select title as n1, row_number() over () as n2, lag(id) over () as y from notes",
    "select name as n1, exists (select 1 from notes) as n2, count(*) + null as y from teams group by name",
    "update notes set done = true returning id as n, team as y",
  ],
  postgres: [
    "select title as y, count(*) as n from notes group by rollup (title)",
    "select max(id) as n, max(id) filter (where done) as y1, max(team) as y2 from notes group by title",
    "select team as n1, id + 1 as n2, upper(title) || '!' as n3, id::text as n4, nullif(id, 1) as y from notes where team is not null",
    "select team as y from notes where team is not null or done",
    "select case when done then 1 else 0 end as n, case when done then 1 end as y1, to_jsonb(id) -> 'a' as y2, 'null'::jsonb::int as y3 from notes",
    "with recursive c(n, y) as (select 1, 1 union all select n + 1, null from c) select * from c",
    "with recursive c(y1, y2) as (select 1, null::int union all select y2, y1 from c) select * from c",
    "select * from (values (1, 1), (2, null)) v(n, y)",
    "select l.name as y1, l.one as y2 from notes left join lateral (select name, 1 as one from teams where id = team) l on true",
    "select id as n, (select count(*) from teams) as n2 from notes right join teams using (id)",
    "update notes set team = null where team = 1 returning team as y",
  ],
  sqlite: [
    "select title as y, count(*) as n from notes",
    "select title as y from (select title, max(id) from notes)",
    "select title as n from notes where id in (select max(id) from notes)",
    "select name as y from notes right join teams on 0 right join notes other on 0",
  ],
};

/** A tool, and the text under the caret with a part of the message. */
const MISTAKES = {
  both: [
    ["select id, titel from notes", "titel", 'Did you mean "title"?'],
    ["select 'é😀', n.id, n.titel from notes n", "titel", 'Did you mean "title"?'],
    [{ input: { longName: "integer" }, sql: "select 1 from notes where id = {longName} and dnoe" }, "dnoe", '"done"?'],
    ["select id from ntoes", "ntoes", 'Did you mean "notes"?'],
    ["select lowre(title) from notes", "lowre", 'Did you mean "lower"?'],
    ["select id form notes", "form", 'Did you mean "from"?'],
    ["select id from notes where id = 1 and and done", "and", "yntax error"],
    ["select id from notes join teams on true", "id", "mbiguous"],
    ["select notes.id, teams.id from notes, teams", "select", 'Two columns are named "id"'],
    [{ input: { id: "string" }, sql: "select title from notes where id = {id}" }, "{id}", "is a string, but"],
    [{ input: { ids: "integer[]" }, sql: "select title from notes where id in ({ids})" }, "{ids}", "any of a list"],
    [
      { input: { most: "boolean | string" }, sql: "select title from notes where done = {most}" },
      "{most}",
      "wants boolean",
    ],
    [
      {
        hints: ["additive"],
        input: { id: "object" },
        sql: "insert into teams (name, id) values ('a', {id}) returning id",
      },
      "{id}",
      "an object",
    ],
    [{ hints: ["additive"], sql: "insert into teams (id, nmae) values (1, 'a')" }, "nmae", 'Did you mean "name"?'],
    [{ hints: ["additive"], sql: "insert into teams values (1, 'a')" }, "insert", "Add RETURNING"],
    [{ sql: { query: "select id from notes", returns: "count" } }, "select", "changes none"],
    [{ output: { titel: "string" }, sql: { query: "select title from notes", returns: "row" } }, '"titel"', '"title"?'],
    [
      { output: { title: "integer" }, sql: { query: "select title from notes", returns: "row" } },
      '"title"',
      "comes as a string",
    ],
    [
      { output: { team: "integer" }, sql: { query: "select team from notes", returns: "row" } },
      '"team"',
      "can be NULL",
    ],
    [
      { output: { top: "integer" }, sql: { query: "select max(id) as top from notes", returns: "row" } },
      '"top"',
      "can be NULL",
    ],
    [
      { output: { top: "integer | null" }, sql: { query: "select max(title) as top from notes", returns: "row" } },
      '"top"',
      "a string",
    ],
    [{ output: { title: "string" }, sql: "select title from notes" }, '"output"', "{ rows: [...] }"],
  ],
  postgres: [
    ['select fullName from "Person"', "fullName", 'needs quotes: "fullName"'],
    [{ input: { q: "string" }, sql: "select 1 as one where {q} is null" }, "{q}", "Give it a cast"],
    [{ input: { m: { enum: ["gald"] } }, sql: 'select mood from "Person" where mood = {m}' }, "{m}", '"glad"?'],
    [
      { input: { ids: "boolean[]" }, sql: "select title from notes where id = any({ids})" },
      "{ids}",
      "an item that is a boolean",
    ],
    [
      { output: { mood: { enum: ["glad"] } }, sql: { query: 'select mood from "Person"', returns: "row" } },
      '"mood"',
      'can be "sad"',
    ],
  ],
  sqlite: [],
};

describe.for(hasSqlite ? ["postgres", "sqlite"] : ["postgres"])("%s", (engine) => {
  const [nulls, mistakes] = [NULLS, MISTAKES].map((table) => [...table.both, ...table[engine]]);
  let found;
  beforeAll(() => {
    const tools = [
      ...nulls.map((sql, index) => [`nulls${index}`, { hints: ["destructive"], sql }]),
      ...mistakes.map(([tool], index) => [`mistake${index}`, tool]),
      ["dropping", { hints: ["destructive"], sql: "drop view newest" }],
      ["staged", { hints: ["additive"], sql: { query: ["create temp table t as select 1 as a", "select a from t"] } }],
    ];
    found = analyse(
      sqlProject(engine, SCHEMA + (engine === "postgres" ? ONLY_POSTGRES : ""), Object.fromEntries(tools)),
    );
  });

  test("a column is nullable unless it provably is not", () => {
    for (const [index, query] of nulls.entries()) {
      const { output } = found.model.tools.find(({ name }) => name === `nulls${index}`);
      for (const [name, { type }] of Object.entries(output.published.properties.rows.items.properties))
        expect.soft(type === undefined ? "y" : "n", `${name} of ${query}`).toBe(name[0]);
    }
  });

  test("each mistake has its caret on the word, and says what was likely meant", () => {
    expect(found.diagnostics.all.map(brief)).toEqual(
      mistakes.map(([, word, part]) => ["bad-sql", word, expect.stringContaining(part)]),
    );
  });
});

test("what needs no schema is checked without one, in every style of YAML", () => {
  const tool = (name, hint, sql) => `  ${name}:\n    description: A query.\n    hints: [${hint}]\n    sql: ${sql}\n`;
  const dir = withDrivers(
    makeFolder({
      "specs/a.yaml": [
        "server: { targets: [node] }\ndatabases:\n  db: { engine: postgres, url: 'postgres://app:hunter22@localhost/app' }\ntools:\n",
        tool(
          "a",
          "additive",
          "|  # update\r\n      with gone as (\r\n        DELETE from notes returning id)\r\n      select * from gone",
        ),
        tool("b", "additive", ">-\n      insert into notes values (1)\n      on conflict (id) do update set id = 2"),
        tool(
          "c",
          "additive",
          `{ query: ["select 'drop', \\"update\\"\\n\\tfrom t for update", 'select ''a''; truncate t'] }`,
        ),
        tool("d", "additive", "alter table notes\n      drop title"),
        tool("e", "additive", "select replace(a, 'b', 'c'), max(a) update, t.delete from t -- drop"),
        tool("f", "read-only", '"select \\u00e9, $1"'),
        tool("g", "read-only", "select $$ {a} $$, E'\\' {b}', /* /* */ {c} */ {d}"),
        tool("h", "destructive", "{ query: [commit] }"),
        tool("i", "read-only", "select {principal.tenant}"),
        tool("j", "read-only", "{ database: bd, query: select 1 }"),
      ].join(""),
    }),
  );
  expect(analyse(dir).diagnostics.all.map((each) => brief(each).slice(0, 2).join(" "))).toEqual([
    "bad-setting ",
    "bad-sql DELETE",
    "bad-sql update",
    "bad-sql truncate",
    "bad-sql truncate",
    "bad-sql drop",
    "bad-sql $1",
    "bad-placeholder {d}",
    "bad-sql commit",
    "bad-sql {principal.tenant}",
    "unknown-database bd",
  ]);
});

test("a missing driver has its whole command, and a web runtime takes no database", () => {
  const spec = (database) =>
    `databases:\n  db: ${database}\ntools:\n  a: { description: A., hints: [read-only], sql: select 1 }\n`;
  const found = (text, prepare = (dir) => dir) =>
    analyse(prepare(makeFolder({ "specs/a.yaml": text, "a.sql": "" }))).diagnostics.all;
  expect(found(spec("{ engine: postgres, url: postgres:///a, schema: ../a.sql }"))).toMatchObject([
    {
      severity: "error",
      message: expect.stringMatching(/npm install pg && npm install --save-dev @electric-sql\/pglite$/),
    },
  ]);
  expect(found(spec("{ engine: sqlite, url: a.db }"))).toMatchObject([
    { severity: "warning", code: "missing-driver", message: expect.stringMatching(/npm install better-sqlite3@12$/) },
  ]);
  const web = `server: { targets: [fetch] }\n${spec("{ engine: postgres, url: postgres:///a }")}`;
  expect(found(web, withDrivers).map((each) => brief(each).slice(0, 2))).toEqual([
    ["bad-target", "db"],
    ["bad-target", "sql"],
  ]);
});

test.for([
  ["plain", ["1_a.sql", "2_b.up.sql", "10_c.sql"], ["2_b.down.sql", "README.md"]],
  [
    "Prisma",
    ["20240101000000_init/migration.sql", "20240115_by_hand/migration.sql", "20240202000000_more/migration.sql"],
    ["20240101000000_init/down.sql", "migration_lock.toml"],
  ],
  ["Drizzle", ["0000_odd_owl.sql", "0001_big_ant.sql"], ["meta/_journal.json"]],
  [
    "Flyway",
    ["V1__a.sql", "z/V1.1__b.sql", "V1_2__c.sql", "V1.10__d.sql", "a/V10__e.sql", "R__views.sql"],
    ["U1__a.sql"],
  ],
  ["Flyway with a baseline", ["B2__all.sql", "V3__c.sql"], ["V1__a.sql", "V2__b.sql"]],
])("a folder of %s is read in its order", ([, inOrder, others]) => {
  const dir = makeFolder(Object.fromEntries([...inOrder, ...others].map((name) => [name, ""])));
  expect(schemaFilesIn(dir)).toEqual(inOrder.map((name) => path.join(dir, name)));
});

test.runIf(hasSqlite)(
  "a migration rebuilds its tools and shows in diff, and an unchanged run starts no database",
  async () => {
    const first = `-- migrate:up
    begin;
    create table notes (id integer primary key autoincrement, title text not null);--> statement-breakpoint
    create table sqlite_sequence(name, seq);
    create trigger tidy after insert on notes begin update notes set title = trim(title); select 1; end;
    commit;
    -- migrate:down
    drop table notes;`.replace(/^ +/gm, "");
    const dir = sqlProject("sqlite", "unused", { list: "select * from notes" }, { "migrations/1.sql": first });
    writeFiles(dir, { "specs/a.yaml": read(dir, "specs/a.yaml").replace("../schema.sql", "../migrations") });
    const inputs = new Map();
    await recordInputs(inputs, () => build(dir));
    expect([...inputs.keys()]).toEqual(
      expect.arrayContaining(["migrations", "migrations/1.sql"].map((name) => path.join(dir, name))),
    );
    expect(read(dir, "generated/tools/list.ts")).toMatch(/id: number;\s+title: string;/);
    expect(read(dir, "docs/tools.md")).toContain("rows[].title");
    fs.copyFileSync(path.join(dir, "generated/catalog.json"), path.join(dir, "before.json"));

    writeFiles(dir, { "migrations/2.sql": "select 1;\nalter table ntoes drop title;" });
    expect((await generate(dir)).diagnostics).toMatchObject([
      { code: "bad-sql", file: "migrations/2.sql", line: 2, column: 13 },
    ]);
    writeFiles(dir, { "migrations/2.sql": "drop trigger tidy; alter table notes rename title to heading" });
    await build(dir);
    expect(read(dir, "generated/tools/list.ts")).toContain("heading: string;");
    expect(toolwright(["diff", "--against", "before.json"], { cwd: dir })).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/Breaks callers.*rows\[\].title is gone/s),
    });

    // With a driver that cannot be loaded, only the cache can answer.
    fs.rmSync(path.join(dir, "node_modules/better-sqlite3"));
    writeFiles(dir, {
      "node_modules/better-sqlite3/index.js": "",
      "specs/a.yaml": read(dir, "specs/a.yaml").replace("A query.", "New words."),
    });
    await build(dir);
    expect((await check(dir)).diagnostics).toEqual([]);
    expect(Object.values(snapshot(path.join(dir, "dist"))).join()).not.toContain("better_sqlite3.node");
    writeFiles(dir, { "migrations/3.sql": "" });
    expect((await check(dir)).diagnostics).toMatchObject([
      { message: expect.stringContaining("npm rebuild better-sqlite3") },
    ]);
  },
);

test("rename leaves braces in a string of SQL alone", () => {
  const dir = sqlProject("postgres", undefined, {
    find: { input: { id: "integer" }, sql: "select '{id}', {id} -- {id}" },
  });
  expect(toolwright(["rename", "field", "find", "id", "key"], { cwd: dir }).status).toBe(0);
  expect(read(dir, "specs/a.yaml")).toContain("select '{id}', {key} -- {id}");
});
