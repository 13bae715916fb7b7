// `toolwright test` on fresh databases. The desk's own test has those of PostgreSQL with row-level security.
import path from "node:path";
import { expect, test } from "vitest";
import { createContext } from "../../runtime/testing.js";
import { toolwright } from "../support/project.js";
import { hasSqlite, openSqlite, sqlProject } from "./support.js";

const SCHEMA = "create table notes (title text unique); insert into notes values ('seed');";
const add = { input: { title: "a" }, output: { count: 1 } };
const TOOLS = {
  add: {
    hints: ["additive"],
    input: { title: "string" },
    sql: { query: "insert into notes values ({title})", returns: "count" },
    examples: [add, add, { input: { title: "seed" }, error: "constraint" }],
  },
  list: { sql: "select title from notes", examples: [{ output: { rows: [{ title: "seed" }] } }] },
};

test("on PostgreSQL, no example meets what another has left, not even a query that never ends", () => {
  const endless = {
    timeout: 0.3,
    sql: "with recursive c as (select 1 union all select 1 from c) select count(*) from c",
  };
  const cwd = sqlProject("postgres", SCHEMA, { ...TOOLS, endless: { ...endless, examples: [{ error: "timeout" }] } });
  expect(toolwright(["test"], { cwd })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("5 passed, 0 failed"),
  });
});

test.runIf(hasSqlite)("the real database is used only when that is asked for", () => {
  const [cwd, unchecked] = [sqlProject("sqlite", SCHEMA, TOOLS), sqlProject("sqlite", undefined, TOOLS)];
  const env = { DATABASE_URL: path.join(cwd, "real.db") };
  const real = openSqlite(env.DATABASE_URL).exec(SCHEMA);
  const titles = () => real.prepare("select title from notes order by rowid").pluck().all();
  expect(toolwright(["test"], { cwd, env }).stdout).toContain("4 passed, 0 failed");
  expect(toolwright(["test"], { cwd: unchecked, env }).stdout).toContain("4 skipped. --real-databases");
  expect(titles()).toEqual(["seed"]);
  expect(toolwright(["test", "add", "--real-databases"], { cwd, env }).stdout).toContain("2 passed, 1 failed");
  expect(titles()).toEqual(["seed", "a"]);
});

test("in a unit test, a transaction runs on the query that stands in", async () => {
  const { databases } = createContext({ databases: { db: { query: async (text) => ({ rows: [text], count: 0 }) } } });
  expect(await databases.db.transaction(({ query }) => query("select 1"))).toEqual({ rows: ["select 1"], count: 0 });
});
