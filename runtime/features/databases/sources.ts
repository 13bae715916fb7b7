// Where each database is. Its driver is loaded, and its pool opened, at first use.
import path from "node:path";
import { unescape } from "node:querystring";
import url from "node:url";
import { type Engine, findDriver } from "../../backends/sql/engine.js";
import {
  type Database,
  type DatabaseEntry,
  type DatabasesModule,
  passwordsIn,
  sqliteFileOf,
} from "../../contract/database.js";
import { ToolError } from "../../contract/errors.js";
import type { JsonObject } from "../../contract/json.js";
import { lazy } from "../../contract/lazy.js";
import { fillText, refuseValue } from "../../contract/placeholders.js";
import type { Call } from "../../core/pipeline/call.js";
import { Secrets } from "../../core/secrets.js";
import { CallDatabase } from "./call-database.js";
import type { DatabaseParts } from "./index.js";
import { Turns } from "./turns.js";

export function databasesOf(
  core: DatabaseParts,
  { databases, moduleUrl }: DatabasesModule,
): (call: Call, owner: string | undefined) => Record<string, Database> {
  // The module lies two folders deep in the project, both in generated/ and in dist/.
  const from = moduleUrl ? url.fileURLToPath(moduleUrl) : path.resolve(process.argv[1] ?? "server.js");
  const projectDir = moduleUrl ? path.resolve(from, "../../..") : process.cwd();
  const sources = databases.map((entry) => {
    const written = urlOf(entry, core.settings.configFor(entry.owner));
    if (written && entry.engine === "postgres") hidePasswords(written, core.secrets);
    const open = lazy(async () => {
      const address = addressOf(entry, entry.file ? path.resolve(projectDir, entry.file) : written, core);
      const engine = await openEngine(entry, address, findDriver(entry.engine, from), core);
      core.lifecycle.onClose(() => engine.close());
      return engine;
    });
    return { entry, open, turns: new Turns() };
  });
  return (call, owner) => {
    const own: Record<string, Database> = {};
    for (const { entry, open, turns } of sources)
      if (entry.owner === owner) own[entry.name] = new CallDatabase(entry.engine, open, turns, call);
    return own;
  };
}

/** A setting that holds only the password may have any character in it. */
function urlOf({ engine, url: template }: DatabaseEntry, config: JsonObject): string | undefined {
  const parts = template.map((part, index) => {
    const text = fillText([part], { input: {}, config });
    const [before, after] = [template[index - 1], template[index + 1]].map((each) =>
      typeof each === "string" ? each : "",
    );
    const isPassword = engine === "postgres" && before!.endsWith(":") && after!.startsWith("@");
    return isPassword && text !== undefined ? encodeURIComponent(text) : text;
  });
  return parts.includes(undefined) ? undefined : parts.join("");
}

function addressOf(
  { name, url: template, freshVariable }: DatabaseEntry,
  real: string | undefined,
  { env }: DatabaseParts,
): string {
  if (!freshVariable) return real || refuseValue(template, `is needed for the database "${name}", and is not set.`);
  if (env[freshVariable]) return env[freshVariable];
  const message = `The database "${name}" has no "schema" to make a fresh one from. --real-databases uses the real one.`;
  throw new ToolError(message, { code: "unreachable" });
}

async function openEngine(entry: DatabaseEntry, address: string, driver: string, core: DatabaseParts): Promise<Engine> {
  if (entry.engine === "postgres")
    return new (await import("../../backends/sql/postgres/index.js")).Postgres(entry.name, address, driver, core.log);
  const { Sqlite } = await import("../../backends/sql/sqlite/index.js");
  return new Sqlite(entry.name, sqliteFileOf(address), driver, core);
}

/** Also where the URL is in a setting that is not marked as a secret. */
function hidePasswords(address: string, secrets: Secrets): void {
  for (const password of passwordsIn(address)) {
    // To mask a password such as "postgres" wherever it stands would spoil rows that hold the word.
    const isDistinct = password.length >= Secrets.SHORTEST_DISTINCT && address.split(password).length === 2;
    const spellings = isDistinct ? [password, unescape(password)] : [`:${password}@`, `password=${password}`];
    for (const spelling of spellings) secrets.add(spelling);
  }
}
