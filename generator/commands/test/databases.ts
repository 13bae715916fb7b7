// Examples run on fresh databases, so that they need no server and harm no data.
import { schemaOf } from "../../model/backends/sql/descriptions.js";
import type { Database, Model, Tool } from "../../model/model.js";
import { type FreshDatabase, freshDatabase } from "../../sql/fresh.js";

/** Each database gets its URL from a variable, and the settings that its real one needs may be left out. */
export function withFreshDatabases(model: Model): Model {
  const unneeded = model.databases.flatMap(({ entry: { url, owner = "" } }) =>
    url.flatMap((part) =>
      typeof part === "object" && "setting" in part ? (model.includes[owner]?.prefix ?? "") + part.setting : [],
    ),
  );
  return {
    ...model,
    settings: model.settings.map((each) => (unneeded.includes(each.name) ? { ...each, required: false } : each)),
    databases: model.databases.map((database, index) => ({
      ...database,
      entry: { ...database.entry, freshVariable: variableOf(index) },
    })),
  };
}

export class FreshDatabases {
  readonly #all: { database: Database; fresh: FreshDatabase | undefined; variable: string }[];

  /** With no `databases`, the real ones are used. */
  constructor(projectDir: string, databases: readonly Database[]) {
    this.#all = databases.map((database, index) => {
      const schema = schemaOf(projectDir, database);
      return { database, fresh: schema && freshDatabase(schema), variable: variableOf(index) };
    });
  }

  /** Whether a query of these tools is for a database with no schema. */
  lacksSchemaFor(tools: readonly Tool[]): boolean {
    const isQueryOn = ({ backend, owner }: Tool, { entry }: Database): boolean =>
      backend.kind === "planned" && backend.behavior.target.database === entry.name && owner === entry.owner;
    return this.#all.some(({ database, fresh }) => !fresh && tools.some((tool) => isQueryOn(tool, database)));
  }

  /** Resolves with the variables for the next server. */
  async renew(folder: string): Promise<Record<string, string>> {
    const variables: Record<string, string> = {};
    for (const { fresh, variable } of this.#all) variables[variable] = (await fresh?.renew(folder)) ?? "";
    return variables;
  }

  async close(): Promise<void> {
    for (const { fresh } of this.#all) await fresh?.close();
  }
}

function variableOf(index: number): string {
  return `TOOLWRIGHT_FRESH_DATABASE_${index}`;
}
