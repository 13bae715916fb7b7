// What a database's schema says of its tools. The database is started once for all that are not in the cache.
import { Cache } from "../../../shared/cache.js";
import { contentHash } from "../../../shared/files.js";
import { askDatabase } from "../../../sql/describe.js";
import type { Description, Schema } from "../../../sql/description.js";
import { upwardPartOf } from "../../../sql/schema-files.js";
import { databaseFor } from "../../databases.js";
import type { Database } from "../../model.js";
import type { Scope } from "../../scope.js";
import { queriesOf, Statement } from "./statement.js";
import { flawOf } from "./text-checks.js";

/** By the JSON of a tool's statements. */
type Descriptions = ReadonlyMap<string, Description>;

const ofDatabases = new WeakMap<Database, Descriptions>();

/** Nothing if there is no schema, or it has an error. */
export function descriptionOf(
  scope: Scope,
  database: Database,
  statements: readonly Statement[],
): Description | undefined {
  if (!ofDatabases.has(database)) ofDatabases.set(database, describeAll(scope, database));
  return ofDatabases.get(database)!.get(JSON.stringify(statements.map(({ text }) => text)));
}

/** A schema that only handlers use has its errors found too. */
export function checkSchemas(scope: Scope): void {
  for (const database of scope.databases.values()) descriptionOf(scope, database, []);
}

export function schemaOf(projectDir: string, { entry, schema }: Database): Schema | undefined {
  return schema && { engine: entry.engine, projectDir, texts: schema.map(({ text }) => upwardPartOf(text)) };
}

function describeAll(scope: Scope, database: Database): Descriptions {
  const { projectDir, diagnostics } = scope.build;
  const descriptions = new Map<string, Description>();
  const schema = schemaOf(projectDir, database);
  if (!schema) return descriptions;
  // A command that writes nothing still reads what `generate` has left.
  const cache = scope.build.cache ?? new Cache(projectDir);
  const schemaHash = contentHash(JSON.stringify([schema.engine, schema.texts]));
  const keyOf = (query: string): string => `${contentHash(schemaHash + query)} sql`;
  const missing = [...queriesFor(scope, database)].filter((query) => {
    const kept = cache.get(keyOf(query)) as Description | undefined;
    return !(kept && descriptions.set(query, kept));
  });
  if (missing.length === 0) return descriptions;

  const answer = askDatabase({ ...schema, queries: missing.map((query) => JSON.parse(query) as string[]) });
  const at = database.at.at("schema");
  if ("failure" in answer) diagnostics.error(at, "bad-sql", `The schema could not be loaded: ${answer.failure}`);
  else if ("schemaFault" in answer) {
    const { index, start, end, message } = answer.schemaFault;
    const related = { at, message: "The spec takes a schema from it here." };
    diagnostics.error(database.schema![index]!.placeAt(start, end), "bad-sql", message, related);
  } else {
    for (const [index, query] of missing.entries())
      descriptions.set(query, cache.keep(keyOf(query), answer.descriptions[index]!));
  }
  return descriptions;
}

function queriesFor({ specs, databases }: Scope, database: Database): Set<string> {
  const { engine } = database.entry;
  const queries = specs.documents
    .flatMap((document) => document.get("tools")?.entries() ?? [])
    .filter(([name, tool]) => tool.value.sql !== undefined && !specs.omitted.has(name))
    .filter(([, tool]) => databaseFor(databases, tool.at("sql", "database").value) === database)
    .map(([, tool]) => queriesOf(tool).map((at) => new Statement(at, engine)))
    .filter((statements) => !statements.some((each) => flawOf(each, engine)));
  // The empty list stands for the schema itself.
  return new Set([[], ...queries].map((statements) => JSON.stringify(statements.map(({ text }) => text))));
}
