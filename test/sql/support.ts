import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { postgresProgram } from "../support/postgres.mjs";
import { hasProgram, isAvailable } from "../support/programs.js";
import { linkPackages, makeFolder } from "../support/project.js";

const { SQLITE_DRIVER } = process.env;

export const hasPostgres = hasProgram(postgresProgram("initdb"), "Install postgresql.");
export const hasSqlite = isAvailable(SQLITE_DRIVER, "better-sqlite3", "Set SQLITE_DRIVER to its installed folder.");

export function withDrivers(dir) {
  linkPackages(dir, ["pg", "@electric-sql/pglite"]);
  if (hasSqlite) fs.symlinkSync(SQLITE_DRIVER, path.join(dir, "node_modules/better-sqlite3"), "junction");
  return dir;
}

export function openSqlite(file) {
  return new (createRequire(import.meta.url)(SQLITE_DRIVER))(file);
}

/** A project with one database, whose URL is in DATABASE_URL. Each tool is read-only unless it says otherwise. */
export function sqlProject(engine, schema, tools, files = {}) {
  const spec = {
    config: { url: { type: "string", env: "DATABASE_URL" }, floor: { type: "integer", default: 2 } },
    databases: { db: { engine, url: "{config.url}", schema: schema && "../schema.sql" } },
    tools: Object.fromEntries(
      Object.entries(tools).map(([name, tool]) => [
        name,
        { description: "A query.", hints: ["read-only"], ...(typeof tool === "string" ? { sql: tool } : tool) },
      ]),
    ),
  };
  return withDrivers(
    makeFolder({ "specs/a.yaml": JSON.stringify(spec, undefined, 1), "schema.sql": schema ?? "", ...files }),
  );
}

/** A diagnostic's code, the text under its caret, and its message. */
export function brief({ code, source = "", column, length, message }) {
  return [code, source.slice(column - 1, column - 1 + length), message];
}
