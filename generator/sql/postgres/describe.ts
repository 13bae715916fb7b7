// Prepares each tool's statements, and runs none that could read or change a row.
import type { messages } from "@electric-sql/pglite";
import { keywordOf, PostgresTypes, tokenize, TYPE_QUERY } from "toolwright/internal/compiler";
import type { Column, Described, Description, Request } from "../description.js";
import { EmbeddedPostgres, type Library, type PGlite } from "./embedded.js";
import { isRefusal, mistakeOf } from "./mistakes.js";
import { type Catalog, expressionOf, Nullability } from "./nullability.js";
import { Node, parseTree } from "./query-tree.js";

/** A foreign table's constraints are not enforced, and one that is NOT VALID or NO INHERIT has exceptions. */
const NOT_NULL = `select attrelid || '.' || attnum from pg_attribute join pg_class c on c.oid = attrelid
  where attnotnull and attnum > 0 and relkind in ('r', 'p') and not exists (
    select from pg_constraint
    where conrelid = attrelid and contype = 'n' and conkey[1] = attnum and (not convalidated or connoinherit))`;
const FUNCTIONS = "select oid, proname from pg_proc where pronamespace = 'pg_catalog'::regnamespace";
/** A later statement of the list may rest on these, so they are run, and undone at its end. */
const SHAPES_LATER_ONES = /^(create|alter|drop|set (local |session )?search_path)\b/;
const CHANGING_COMMANDS = [2, 3, 4, 5];

export async function describeAll(request: Request): Promise<Description[]> {
  const embedded = new EmbeddedPostgres(request);
  const database = await embedded.load();
  const rowsOf = async <Row>(query: string, values: unknown[] = []): Promise<Row[]> =>
    (await database.query<Row>(query, values, { rowMode: "array" })).rows;
  const describer = new Describer(
    embedded.library,
    database,
    new PostgresTypes(async (oid) => (await rowsOf<[string]>(TYPE_QUERY, [oid]))[0]![0]),
    {
      notNull: new Set((await rowsOf<[string]>(NOT_NULL)).flat()),
      functions: new Map(await rowsOf<[number, string]>(FUNCTIONS)),
    },
  );
  const descriptions: Description[] = [];
  for (const statements of request.queries) descriptions.push(await describer.describe(statements));
  return descriptions;
}

class Describer {
  constructor(
    private readonly library: Library,
    private readonly database: PGlite,
    private readonly types: PostgresTypes,
    private readonly catalog: Catalog,
  ) {}

  async describe(statements: readonly string[]): Promise<Description> {
    const { database } = this;
    const described: Described = { parameters: [], columns: [], changesRows: false };
    await database.exec("begin; set local debug_pretty_print = off; set local client_min_messages = log");
    for (const [index, text] of statements.entries()) {
      try {
        const { parameters, ...result } = await this.#prepare(text);
        Object.assign(described, result).parameters.push(parameters);
        const words = Array.from(tokenize(text, "postgres"), keywordOf).join(" ");
        if (index < statements.length - 1 && SHAPES_LATER_ONES.test(words))
          await database.query(text, Array<null>(parameters.length).fill(null));
      } catch (error) {
        if (!isRefusal(error)) throw error;
        await database.exec("rollback");
        return { fault: { index, ...(await mistakeOf(database, text, error)) } };
      }
    }
    await database.exec("rollback");
    return described;
  }

  async #prepare(text: string): Promise<Omit<Described, "parameters"> & { parameters: Described["parameters"][0] }> {
    const { serialize } = this.library.protocol;
    await this.database.exec("set local debug_print_rewritten = on");
    const request = Buffer.concat([serialize.parse({ text }), serialize.describe({ type: "S" }), serialize.sync()]);
    const { messages: replies } = await this.database.execProtocol(request);
    await this.database.exec("set local debug_print_rewritten = off");
    const named = <Reply>(name: string): Reply | undefined => replies.find((each) => each.name === name) as Reply;
    const fields = named<messages.RowDescriptionMessage>("rowDescription")?.fields ?? [];
    const printed = replies.find((each) => (each as messages.NoticeMessage).message === "rewritten parse tree:");
    // Rules may add queries, but only one gives the result.
    const query = [parseTree((printed as messages.NoticeMessage | undefined)?.detail ?? "")]
      .flat()
      .find((each): each is Node => each instanceof Node && each.text("canSetTag") === "true");
    const types = await this.types.of(fields.map((field) => field.dataTypeID));
    return {
      parameters: await this.types.of(named<messages.ParameterDescriptionMessage>("parameterDescription")!.dataTypeIDs),
      columns: fields.map(({ name }, index) => ({
        name,
        type: types[index]!,
        isNull: this.#isNull(query, index + 1, fields[index]!.tableID),
      })),
      changesRows: CHANGING_COMMANDS.includes(query?.number("commandType") ?? 0),
    };
  }

  #isNull(query: Node | undefined, position: number, table: number): Column["isNull"] {
    if (!query) return "unknown";
    if (new Nullability(this.catalog).isColumnNotNull([query], position)) return "never";
    return table !== 0 || expressionOf(query, position)?.tag === "AGGREF" ? "sometimes" : "unknown";
  }
}
