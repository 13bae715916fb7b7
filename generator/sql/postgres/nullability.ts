// Which columns of a query can be shown never to be NULL. What is not known here counts as nullable.
import type { Node, Value } from "./query-tree.js";

export interface Catalog {
  /** Each as `TABLE_OID.COLUMN_NUMBER`. */
  notNull: ReadonlySet<string>;
  /** The names of PostgreSQL's own functions, by OID. */
  functions: ReadonlyMap<number, string>;
}

/** A query, and then those around it. */
type Levels = readonly [Node, ...Node[]];

const [SELECT, MERGE] = [1, 5];
const [RELATION, SUBQUERY, JOIN, VALUES, CTE, GROUP] = [0, 1, 2, 5, 6, 9];
const [EXISTS, ARRAY] = [0, 6];
const IS_NOT_NULL = 1;

const NEVER_NULL =
  /^(now|clock_timestamp|statement_timestamp|gen_random_uuid|random|concat|jsonb?_build_(object|array)|count|row_number|rank|dense_rank)$/;
const TYPE =
  "(int(2|4|8){1,2}|float(4|8){1,2}|numeric_?|text_?|bpchar|varchar|bool|uuid_|enum_|(date|timestamp(tz)?|interval)_?)";
const COMPARISON = new RegExp(`^${TYPE}(eq|ne|lt|le|gt|ge|like|iclike)$`);
/** NULL only for a NULL. A function that is named as a type is a cast. */
const KEEPS_VALUE = new RegExp(
  `^(${TYPE}(pl|mi|mul|div|add|sub|mod|um|cat|(pl|mi)_interval)?|textanycat|anytextcat|length|char_length|btrim|replace|left|right|md5|abs|round|floor|ceil|to_jsonb?|date_trunc)$`,
);
/** NULL only for no rows, or none but NULL. */
const AGGREGATE = /^(sum|min|max|avg|string_agg|array_agg|jsonb?_agg|bool_and|bool_or|every)$/;
const [JSONB, TEXT] = [3802, 25];

/** Nothing is said if the tree is that of a PostgreSQL before 16, which does not mark what outer joins make nullable. */
export class Nullability {
  /** The columns of recursive queries that are being judged. Each may count on itself. */
  readonly #assumed = new Set<Node>();
  /** A chain of queries that each use the last one twice would take exponential time. */
  #stepsLeft = 100_000;

  constructor(private readonly catalog: Catalog) {}

  /** `position` counts from 1. */
  isColumnNotNull(levels: Levels, position: number): boolean {
    const [query] = levels;
    if (query.number("commandType") === MERGE) return false;
    if (query.node("setOperations")) {
      const branches = query.nodes("rtable").flatMap((entry) => entry?.node("subquery") ?? []);
      return branches.every((branch) => this.isColumnNotNull([branch, ...levels], position));
    }
    const expression = expressionOf(query, position);
    if (!expression) return false;
    if (this.#assumed.has(expression)) return true;
    this.#assumed.add(expression);
    const isNotNull = this.#isNotNull(expression, levels);
    this.#assumed.delete(expression);
    return isNotNull;
  }

  #isNotNull(node: Node | undefined, levels: Levels): boolean {
    if (this.#stepsLeft-- < 0) return false;
    const holds = (inner: Node | undefined): boolean => this.#isNotNull(inner, levels);
    const args = node?.nodes("args") ?? [];
    switch (node?.tag) {
      case "VAR":
        return this.#isVariableNotNull(node, levels);
      case "CONST":
        return node.text("constisnull") === "false";
      case "NULLTEST":
      case "BOOLEANTEST":
      case "DISTINCTEXPR":
      case "GROUPINGFUNC":
      case "ROWEXPR":
        return true;
      case "ARRAYEXPR":
        return node.text("multidims") === "false";
      case "SQLVALUEFUNCTION":
        // The times, and not such as current_schema.
        return node.number("op") <= 8;
      case "SUBLINK":
        return [EXISTS, ARRAY].includes(node.number("subLinkType")) || this.#isCount(node.node("subselect"));
      case "RELABELTYPE":
      case "COERCEVIAIO":
      case "COERCETODOMAIN":
      case "ARRAYCOERCEEXPR":
      case "COLLATEEXPR":
        return holds(node.node("arg"));
      case "COALESCEEXPR":
      case "MINMAXEXPR":
        return args.some(holds);
      case "BOOLEXPR":
        return args.every(holds);
      case "CASEEXPR":
        return holds(node.node("defresult")) && args.every((branch) => holds(branch?.node("result")));
      case "WINDOWFUNC":
        return NEVER_NULL.test(this.#nameOf(node));
      case "AGGREF": {
        const name = this.#nameOf(node);
        const [query] = levels;
        // A group has at least one row.
        const hasRows = query.list("groupClause").length > 0 && !hasGroupingSets(query) && !node.node("aggfilter");
        const isOwn = node.number("agglevelsup") === 0;
        return name === "count" || (AGGREGATE.test(name) && hasRows && isOwn && holds(args[0]?.node("expr")));
      }
      case "FUNCEXPR":
      case "OPEXPR": {
        const name = this.#nameOf(node);
        // JSON's null is cast to NULL, and the bounds of a range have the names `lower` and `upper` too.
        const takesJson = args.some((arg) => arg && typeOf(arg) === JSONB) || !args.every((arg) => arg && typeOf(arg));
        const isOfText = /^(lower|upper)$/.test(name) && typeOf(node) === TEXT;
        const keepsValue = (KEEPS_VALUE.test(name) && !takesJson) || COMPARISON.test(name) || isOfText;
        return NEVER_NULL.test(name) || (keepsValue && args.every(holds));
      }
      default:
        return false;
    }
  }

  #isVariableNotNull(variable: Node, all: Levels): boolean {
    const levels = all.slice(variable.number("varlevelsup")) as unknown as Levels;
    const [query] = levels;
    const position = variable.number("varattno");
    // OLD and NEW under RETURNING may each be absent.
    if (hasGroupingSets(query) || variable.number("varreturningtype") !== 0 || position <= 0) return false;
    if (levels.length === all.length && this.#isFilteredOn(variable, query)) return true;
    if (variable.list("varnullingrels").length !== 1) return false;
    const entry = query.nodes("rtable")[variable.number("varno") - 1];
    const ofList = (field: string): boolean => this.#isNotNull(entry!.nodes(field)[position - 1], levels);
    switch (entry?.number("rtekind")) {
      case RELATION:
        return this.catalog.notNull.has(`${entry.number("relid")}.${position}`);
      case SUBQUERY:
        return this.isColumnNotNull([entry.node("subquery")!, ...levels], position);
      case JOIN:
        return ofList("joinaliasvars");
      case GROUP:
        return ofList("groupexprs");
      case VALUES:
        return entry
          .list("values_lists")
          .every((row) => this.#isNotNull((row as Value[])[position - 1] as Node, levels));
      case CTE: {
        const around = levels.slice(entry.number("ctelevelsup"));
        const named = around[0]?.nodes("cteList").find((each) => each?.text("ctename") === entry.text("ctename"));
        const inner = named?.node("ctequery");
        return inner !== undefined && this.isColumnNotNull([inner, ...around], position);
      }
      default:
        return false;
    }
  }

  /** Whether WHERE lets no NULL of it through. An UPDATE may yet set it to one. */
  #isFilteredOn(variable: Node, query: Node): boolean {
    const isSame = (other: Node | undefined): boolean =>
      other?.tag === "RELABELTYPE"
        ? isSame(other.node("arg"))
        : other?.tag === "VAR" &&
          ["varno", "varattno", "varlevelsup"].every((key) => other.text(key) === variable.text(key));
    const excludes = (condition: Node | undefined): boolean => {
      if (condition?.tag === "BOOLEXPR")
        return condition.text("boolop") === "and" && condition.nodes("args").some(excludes);
      if (condition?.tag === "NULLTEST")
        return condition.number("nulltesttype") === IS_NOT_NULL && isSame(condition.node("arg"));
      return (
        condition?.tag === "OPEXPR" && COMPARISON.test(this.#nameOf(condition)) && condition.nodes("args").some(isSame)
      );
    };
    return query.number("commandType") === SELECT && excludes(query.node("jointree")?.node("quals"));
  }

  /** `(select count(*) from …)`, with nothing that could take its one row away. */
  #isCount(query: Node | undefined): boolean {
    const counted = query && expressionOf(query, 1);
    const isCut = ["groupClause", "groupingSets", "havingQual", "limitCount", "limitOffset"].some((field) =>
      query?.fields.get(field),
    );
    return (
      counted?.tag === "AGGREF" && this.#nameOf(counted) === "count" && counted.number("agglevelsup") === 0 && !isCut
    );
  }

  #nameOf(call: Node): string {
    const oid = call.number("funcid") || call.number("opfuncid") || call.number("aggfnoid") || call.number("winfnoid");
    return this.catalog.functions.get(oid) ?? "";
  }
}

export function expressionOf(query: Node, position: number): Node | undefined {
  const targets = query.nodes(query.number("commandType") === SELECT ? "targetList" : "returningList");
  return targets.find((target) => target?.number("resno") === position)?.node("expr");
}

/** ROLLUP and CUBE put NULL in grouped columns. */
function hasGroupingSets(query: Node): boolean {
  return query.list("groupingSets").length > 0;
}

/** 0 if it is not known. */
function typeOf(node: Node): number {
  const fields = [
    "vartype",
    "consttype",
    "funcresulttype",
    "opresulttype",
    "resulttype",
    "aggtype",
    "wintype",
    "coalescetype",
    "casetype",
    "type",
  ];
  return fields.map((field) => node.number(field)).find(Boolean) ?? 0;
}
