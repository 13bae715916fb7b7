// A tool's output: inferred from its columns, or checked against them.
import {
  type ColumnType,
  didYouMean,
  type EngineName,
  isObject,
  type SchemaObject,
  type Shape,
  Slot,
  type SqlPlan,
} from "toolwright/internal/compiler";
import type { Located } from "../../../spec/located.js";
import { type Column, JSON_TEXT, type SqlType } from "../../../sql/description.js";
import { contractOf } from "../../contracts.js";
import { fieldMapIn } from "../../field-map.js";
import type { Contract } from "../../model.js";
import type { Build } from "../../scope.js";
import { typesIn } from "./parameters.js";

type Returns = SqlPlan["returns"];

const TRUNCATED = { type: "boolean", description: "Present if there were more rows than these." };
const text = (description: string): SchemaObject => ({ type: "string", description });
/** Dates have no `format`, which would refuse `infinity`. */
const SCHEMAS: Record<Exclude<SqlType["form"], "array" | "enum">, SchemaObject> = {
  any: {},
  json: {},
  boolean: { type: "boolean" },
  integer: { type: "integer" },
  float: { type: "number" },
  text: { type: "string" },
  uuid: { type: "string", format: "uuid" },
  bytes: { type: "string", contentEncoding: "base64" },
  bigint: text("An integer, as its digits."),
  decimal: text("A decimal number, as its digits."),
  date: text("A date, as in ISO 8601."),
  timestamp: text("A date and time with no zone, as in ISO 8601."),
  instant: text("A date and time in UTC, as in ISO 8601."),
  interval: text("A duration, as in ISO 8601."),
};
/** What else an output may take a form for. The runtime converts each value, and fails if that would change it. */
const CONVERTIBLE: Partial<Record<SqlType["form"], readonly string[]>> = {
  integer: ["number", "string"],
  float: ["string"],
  bigint: ["integer", "number"],
  decimal: ["integer", "number"],
};
const CONVERTIBLE_IN_SQLITE: typeof CONVERTIBLE = { integer: ["boolean"], text: ["object", "array"] };

export function inferOutput(build: Build, at: Located, returns: Returns, columns: readonly Column[]): Contract {
  const object = (properties: Record<string, SchemaObject>, required = Object.keys(properties)): SchemaObject => ({
    type: "object",
    properties,
    required,
  });
  const row = object(
    Object.fromEntries(columns.map(({ name, type, isNull }) => [name, schemaOf(type, isNull !== "never")])),
  );
  const whole = {
    row,
    rows: object({ rows: { type: "array", items: row }, truncated: TRUNCATED }, ["rows"]),
    count: object({ count: { type: "integer", description: "How many rows were changed." } }),
  };
  return contractOf(build, whole[returns], "output", at);
}

function schemaOf(type: SqlType, isNullable: boolean): SchemaObject {
  const { description, ...schema } =
    type.form === "array"
      ? ({ type: "array", items: schemaOf(type.of, true) } as SchemaObject)
      : type.form === "enum"
        ? ({ type: "string", enum: type.labels } as SchemaObject)
        : SCHEMAS[type.form];
  const whole = isNullable && schema.type ? { anyOf: [schema, { type: "null" }] } : schema;
  return description ? { ...whole, description } : whole;
}

/** Gives the output with `truncated` in it. An output drops what it does not list, and a cut result would look whole. */
export function checkOutput(build: Build, at: Located, output: Contract, returns: Returns): Contract {
  const [shape, ...others] = Slot.of(output.resolved).shapes;
  const refuse = (message: string): Contract => (build.diagnostics.error(at.key, "bad-sql", message), output);
  const isOnly = (name: string, value: unknown): boolean =>
    shape!.fields.get(name)?.admits(value) === true && [...shape!.required].every((each) => each === name);
  if (!shape?.admits({}) || others.length > 0)
    return refuse(
      `This tool gives ${{ rows: "{ rows: [...] }", row: "one row", count: "{ count }" }[returns]}, so its output must be an object.`,
    );
  if (returns === "count" && !isOnly("count", 0))
    return refuse('With "returns: count", the output is { count: integer }.');
  if (returns !== "rows") return output;
  if (!isOnly("rows", []))
    return refuse('This tool gives { rows: [...] }. Put its columns under "rows", or write "returns: row".');
  if (shape.fields.get("truncated")?.admits(true)) return output;
  const { declared } = output;
  if (at.step !== "output" || !isObject(declared.properties) || shape.fields.has("truncated"))
    return refuse('The output needs an optional boolean "truncated", which says that there were more rows.');
  return contractOf(build, { ...declared, properties: { ...declared.properties, truncated: TRUNCATED } }, "output", at);
}

export function rowShapeOf(output: Contract, returns: Returns): Shape | undefined {
  const whole = Slot.of(output.resolved);
  const { shapes } = returns === "rows" ? (whole.shapes[0]?.field("rows").shapes[0]?.element(0) ?? Slot.ANY) : whole;
  return returns !== "count" && shapes.length === 1 ? shapes[0] : undefined;
}

export function checkRow(build: Build, at: Located, row: Shape, columns: readonly Column[], engine: EngineName): void {
  const refuse = (name: string, message: string): void =>
    build.diagnostics.error(fieldAt(at, name), "bad-sql", message);
  if (!row.admits({}))
    return build.diagnostics.error(at.key, "bad-sql", "Each row is an object, with a field for each column.");
  for (const [name, slot] of row.fields) {
    const column = columns.find((each) => each.name === name);
    const names = columns.map((each) => each.name);
    if (!column) {
      if (slot.default === undefined) refuse(name, `The query has no column "${name}".${didYouMean(name, names)}`);
      continue;
    }
    const misfit = misfitOf(slot, column.type, engine, true);
    if (misfit) refuse(name, `The column "${name}" ${misfit}`);
    else if (column.isNull === "sometimes" && !slot.admits(null))
      refuse(name, `The column "${name}" can be NULL. Add "| null" to its type, or use coalesce.`);
  }
}

function misfitOf(slot: Slot, type: SqlType, engine: EngineName, mayConvert: boolean): string | undefined {
  const own = schemaOf(type, false).type as string | undefined;
  if (own === undefined || slot.shapes.some(({ types, values }) => !types && !values)) return undefined;
  const declared = slot.shapes.flatMap(typesIn);
  const others = mayConvert
    ? [...(CONVERTIBLE[type.form] ?? []), ...((engine === "sqlite" && CONVERTIBLE_IN_SQLITE[type.form]) || [])]
    : [];
  if (!declared.some((each) => each === own || others.includes(each) || (own === "integer" && each === "number")))
    return `has the type ${type.name}, which comes as ${/^[aio]/.test(own) ? "an" : "a"} ${own}.`;
  const list = slot.shapes.find((shape) => shape.admits([]));
  if (type.form === "array") return list && misfitOf(list.element(0), type.of, engine, false);
  const isListed = (label: string): boolean =>
    slot.shapes.some((shape) => shape.values?.includes(label) ?? shape.admits(label));
  const stray = type.form === "enum" ? type.labels.find((label) => !isListed(label)) : undefined;
  return stray === undefined ? undefined : `can be "${stray}", which the output lacks.`;
}

/** Only where a value may come in another form than the output's. With no `columns`, that is everywhere. */
export function conversionsOf(
  row: Shape,
  columns: readonly Column[] | undefined,
  engine: EngineName,
): SqlPlan["columns"] {
  const conversions = [...row.fields].flatMap(([name, slot]): [string, ColumnType][] => {
    const type = columns?.find((column) => column.name === name)?.type;
    const declared = new Set(
      slot.shapes.flatMap(typesIn).map((each) => (/^(object|array)$/.test(each) ? "json" : each)),
    );
    const isAny = slot.shapes.some(({ types, values }) => !types && !values);
    // An expression of SQLite has no declared type, so the runtime cannot know that its text is JSON.
    if (isAny) return engine === "sqlite" && type?.name === JSON_TEXT ? [[name, "json"]] : [];
    const [wanted] = declared.size === 1 ? (declared as Set<ColumnType>) : [];
    if (!wanted || (engine === "postgres" && wanted === "json")) return [];
    const isCertain = engine === "postgres" && type && type.form !== "float" && schemaOf(type, false).type === wanted;
    return isCertain ? [] : [[name, wanted]];
  });
  return conversions.length > 0 ? conversions : undefined;
}

/** Where the spec lists the field, if it does so in place. */
function fieldAt(output: Located, name: string): Located {
  const rows = fieldMapIn(output).at("rows");
  const holders = [rows.at("items"), rows.at(0), output].flatMap((each) => [fieldMapIn(each), each.at("properties")]);
  const field = holders
    .flatMap((each) => [each.at(name), each.at(`${name}?`)])
    .find(({ value }) => value !== undefined);
  return (field ?? (rows.value === undefined ? output : rows)).key;
}
