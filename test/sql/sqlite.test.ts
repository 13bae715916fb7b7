// What is particular to SQLite.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { isRunning } from "../support/processes.js";
import { build, makeFolder, read, run, writeFiles } from "../support/project.js";
import { connect, errorCodeOf, textOf } from "../support/wire.js";
import { hasSqlite, openSqlite, sqlProject } from "./support.js";

const SCHEMA = `
  create table kinds (n integer, big bigint, price decimal(9, 2), day date, doc json, bytes blob, yes boolean, ratio real, label text);
  create table parents (id integer primary key);
  create table children (parent integer references parents deferrable initially deferred);`;
const VALUES = {
  n: 7,
  big: "-9223372036854775808",
  price: "19.99",
  day: "2024-02-29",
  doc: [1, { a: "b" }],
  bytes: "AP8QXA==",
  yes: true,
  ratio: 0.1 + 0.2,
  label: "1",
};
const NAMES = Object.keys(VALUES);
const ENDLESS = "with recursive c(n) as (select 1 union all select n + 1 from c) select count(*) as n from c";
const TOOLS = {
  store: {
    hints: ["additive"],
    input: Object.fromEntries(NAMES.map((name) => [`${name}?`, "any"])),
    sql: {
      query: `insert into kinds (${NAMES.join()}) values (${NAMES.map((name) => `{${name}}`).join()}) returning *`,
      returns: "row",
    },
  },
  made: "select json_object('a', 1) as doc, count(*) as n, cast(9007199254740993 as bigint) as big, 9007199254740993 + 0 as sum",
  declared: {
    output: { found: "boolean", list: "integer[]" },
    sql: { query: "select exists (select 1) as found, '[1]' as list", returns: "row" },
  },
  orphan: { hints: ["additive"], sql: { query: "insert into children values (1)", returns: "count" } },
  endless: ENDLESS,
  stall: { hints: ["additive"], sql: { query: ["insert into kinds (bytes) values (zeroblob(30000000))", ENDLESS] } },
  count: "select count(*) as n from kinds",
};

describe.runIf(hasSqlite)("SQLite", () => {
  let project;
  beforeAll(async () => void (project = await build(sqlProject("sqlite", SCHEMA, TOOLS))));

  async function start(more = "") {
    const file = path.join(makeFolder(), "app.db");
    openSqlite(file)
      .exec(SCHEMA + more)
      .close();
    return Object.assign(await connect(project.server, { env: { DATABASE_URL: `file:${file}` } }), { file });
  }
  const processesOf = ({ server }) =>
    String(execFileSync("ps", ["-A", "-o", "pid=,ppid=,args="]))
      .split("\n")
      .map((line) => line.trim().split(/\s+/))
      .filter(([, parent, ...args]) => Number(parent) === server.child.pid && args.at(-1).endsWith("app.db"))
      .map(([pid]) => Number(pid));

  test("every kind of value comes back as it was sent, or is refused whole", async () => {
    const wire = await start();
    expect(await wire.data("store", VALUES)).toEqual(VALUES);
    const label = "é\n".repeat(300_000);
    expect((await wire.data("store", { label })).label === label).toBe(true);
    expect(await wire.data("store", { label: 1, doc: "text" })).toMatchObject({ label: "1", doc: "text", n: null });
    expect((await wire.data("made")).rows).toEqual([
      { doc: { a: 1 }, n: 1, big: "9007199254740993", sum: "9007199254740993" },
    ]);
    expect(await wire.data("declared")).toEqual({ found: true, list: [1] });
    expect(textOf(await wire.call("store", { n: "9007199254740993" }))).toContain('{"n":9007199254740993,');
    expect(textOf(await wire.call("store", { n: "seven" }))).toContain('The column "n" holds "seven"');
    expect(await wire.data("count")).toEqual({ rows: [{ n: 4 }] });
  });

  test("a constraint that fails at the commit is named too", async () => {
    expect(textOf(await (await start()).call("orphan"))).toContain("children (parent) references parents");
  });

  test("with WAL, a write goes on beside a long read, and no process outlives a server that is killed", async () => {
    const wire = await start("pragma journal_mode = wal");
    void wire.send("tools/call", { name: "endless" });
    await wire.data("store", { n: 1 });
    expect(await wire.data("count")).toEqual({ rows: [{ n: 1 }] });
    const processes = processesOf(wire);
    expect(processes.length).toBeGreaterThan(1);
    wire.server.child.kill("SIGKILL");
    await expect.poll(() => processes.filter(isRunning)).toEqual([]);
  });

  test("a reader undoes what a killed writer left in the file", async () => {
    const wire = await start();
    const stalled = wire.call("stall");
    await expect.poll(() => fs.statSync(wire.file).size).toBeGreaterThan(1e7);
    for (const pid of processesOf(wire)) process.kill(pid, "SIGKILL");
    expect(textOf(await stalled)).toContain("Nothing was changed");
    expect(await wire.data("count")).toEqual({ rows: [{ n: 0 }] });
  });

  test("a file that is missing is not made, and one that is no database is named so", async () => {
    const file = path.join(makeFolder(), "app.db");
    const wire = await connect(project.server, { env: { DATABASE_URL: file } });
    for (const tool of ["count", "orphan"]) expect(textOf(await wire.call(tool))).toContain(`${file} does not exist`);
    fs.writeFileSync(file, "These are my notes, and no database at all. ".repeat(9));
    expect(errorCodeOf(await wire.call("count"))).toBe("unreachable");
  });

  test("with no schema, queries run unchecked, on a file that the spec names", async () => {
    const dir = sqlProject("sqlite", undefined, {
      ok: "select 9007199254740993 as big, 1 as n",
      wrong: "select nothing_at_all",
    });
    writeFiles(dir, {
      "specs/a.yaml": read(dir, "specs/a.yaml").replace("{config.url}", "../data.db").replace('"url": {', '"url?": {'),
    });
    openSqlite(path.join(dir, "data.db")).close();
    const { server } = await build(dir);
    const call = (tool) => run(server, [tool, "--json"], { cwd: makeFolder() });
    expect(JSON.parse(call("ok").stdout)).toEqual({ rows: [{ big: "9007199254740993", n: 1 }] });
    expect(call("wrong")).toMatchObject({ status: 1, stderr: expect.stringContaining("no such column") });
    fs.rmSync(path.join(dir, "node_modules/better-sqlite3"));
    expect(call("ok").stderr).toContain("npm install better-sqlite3@12");
  });
});
