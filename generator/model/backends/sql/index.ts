// A tool's `sql`.
import { sameNameProblem, Slot, type SqlParameter, type SqlPlan, type Token } from "toolwright/internal/compiler";
import type { SqlSpec, ToolSpec } from "../../../spec/format.js";
import { Located, type Mapping } from "../../../spec/located.js";
import type { Described } from "../../../sql/description.js";
import { contractNode, fieldNamesOf, fieldOf } from "../../contracts.js";
import { findDatabase } from "../../databases.js";
import type { Contract, Database } from "../../model.js";
import { PlaceholderReader } from "../../placeholders.js";
import type { Scope } from "../../scope.js";
import type { BackendReader, Reading, Signature } from "../backend.js";
import { type Behavior, digestOf } from "../behavior.js";
import { descriptionOf } from "./descriptions.js";
import { checkOutput, checkRow, conversionsOf, inferOutput, rowShapeOf } from "./output.js";
import { bindingOf, misfitOf } from "./parameters.js";
import { isPlaceholder, queriesOf, Statement } from "./statement.js";
import { checkHints, flawOf, placeOf } from "./text-checks.js";

export const sql: BackendReader = {
  read(scope, tool, signature) {
    const database = findDatabase(scope, tool.at("sql", "database"));
    if (!database || database.at.at("engine").isBroken) return { plan: {}, behavior: { target: {}, details: {} } };
    return new SqlReader(scope, tool, signature, database).read();
  },
};

class SqlReader {
  readonly #at: Located;
  readonly #statements: Statement[];
  readonly #options: Mapping<SqlSpec>;
  readonly #placeholders: PlaceholderReader;

  constructor(
    private readonly scope: Scope,
    private readonly tool: Located<ToolSpec>,
    private readonly signature: Signature,
    private readonly database: Database,
  ) {
    this.#at = tool.at("sql");
    this.#statements = queriesOf(tool).map((at) => new Statement(at, database.entry.engine));
    this.#options = typeof tool.value.sql === "object" ? tool.value.sql : {};
    this.#placeholders = new PlaceholderReader(scope, fieldNamesOf(signature.input));
  }

  read(): Reading {
    const { diagnostics } = this.scope.build;
    const { name, engine } = this.database.entry;
    const { returns = "rows", maxRows } = this.#options;
    if (maxRows !== undefined && returns !== "rows")
      diagnostics.error(this.#at.at("maxRows").key, "clashing-keys", '"maxRows" goes with "returns: rows".');
    for (const statement of this.#statements) {
      const flaw = flawOf(statement, engine);
      if (flaw) this.#refuse(statement, ...flaw);
      checkHints(diagnostics, statement, this.signature.hints);
    }
    const described = this.#describe(returns);
    const statements = this.#statements.map((statement, index) => ({
      text: statement.text.trim(),
      parameters: statement.parameters.map((token, position) =>
        this.#parameter(statement, token, described?.parameters[index]![position]),
      ),
    }));
    const output = this.#output(returns, described);
    const row = output && rowShapeOf(output, returns);
    const columns = row && conversionsOf(row, described?.columns, engine);
    const plan: SqlPlan = { database: name, statements, returns, maxRows, columns };
    return { plan, output, usedFields: [...this.#placeholders.usedFields], behavior: this.#behavior(plan) };
  }

  #describe(returns: SqlPlan["returns"]): Described | undefined {
    const described = descriptionOf(this.scope, this.database, this.#statements);
    if (described && "fault" in described) {
      const { index, start, message } = described.fault;
      return this.#refuse(this.#statements[index]!, this.#statements[index]!.tokenAt(start), message);
    }
    if (!described || this.#statements.length === 0) return undefined;
    const names = described.columns.map((column) => column.name);
    const problem =
      returns === "count"
        ? !described.changesRows &&
          '"returns: count" counts the rows that an INSERT, UPDATE or DELETE changes, and this changes none. Leave it out.'
        : names.length === 0 && (described.changesRows || returns === "row")
          ? 'This gives no columns. Add RETURNING, or write "returns: count".'
          : sameNameProblem(names);
    const last = this.#statements.at(-1)!;
    return problem ? this.#refuse(last, last.tokens[0], problem) : described;
  }

  #parameter(statement: Statement, token: Token, type: Described["parameters"][0][0] | undefined): SqlParameter {
    const { at } = statement;
    const word = new Located(token.text, { ...at.origin, find: () => placeOf(statement, token) }, at);
    const part = this.#placeholders.named(token.text.slice(1, -1), word) as SqlParameter;
    const setting = "setting" in part ? this.scope.settings.get(part.setting) : undefined;
    const slot =
      "field" in part ? fieldOf(this.signature.input, part.field) : setting && Slot.of(setting.contract.resolved);
    if (!slot) return part;
    const { engine } = this.database.entry;
    const misfit = type && misfitOf(slot, type, engine, token.text);
    if (misfit) this.#refuse(statement, token, `${token.text} ${misfit}`);
    const as = bindingOf(slot, type, engine);
    return as ? { ...part, as } : part;
  }

  #output(returns: SqlPlan["returns"], described: Described | undefined): Contract | undefined {
    const { build } = this.scope;
    const { output } = this.signature;
    const at = contractNode(this.tool, "output");
    if (at.isBroken) return output;
    if (!output)
      return described || returns === "count"
        ? inferOutput(build, this.#at, returns, described?.columns ?? [])
        : undefined;
    const checked = checkOutput(build, at, output, returns);
    const row = !at.isBroken && rowShapeOf(checked, returns);
    if (row && described) checkRow(build, at, row, described.columns, this.database.entry.engine);
    return checked;
  }

  /** Spaces and comments change nothing. */
  #behavior({ database, returns, maxRows }: SqlPlan): Behavior {
    const words = this.#statements.map(({ tokens }) =>
      tokens.map((token) =>
        isPlaceholder(token) ? "?" : token.kind === "word" ? token.text.toLowerCase() : token.text,
      ),
    );
    const placeholders = this.#statements.flatMap(({ tokens }) => tokens.filter(isPlaceholder).map(({ text }) => text));
    const query = [digestOf(words), ...placeholders].join(" ");
    return { target: { database }, details: { query, result: returns, "row limit": maxRows?.toString() } };
  }

  #refuse(statement: Statement, token: Token | undefined, message: string): undefined {
    this.scope.build.diagnostics.error(placeOf(statement, token), "bad-sql", message);
    statement.at.markBroken();
  }
}
