// A schema as the rows of a table: one for each field, nested ones too.
import { PATH_KEYWORD, type SchemaObject, type Shape, Slot } from "toolwright/internal/compiler";

export interface FieldRow {
  /** Such as `items[].title`. */
  name: string;
  type: string;
  required: boolean;
  /** As JSON. */
  default?: string;
  description: string;
  /** Its limits, in words. */
  limits: string[];
}

const MAX_DEPTH = 8;
const LIMITS: [keyword: string, inWords: (value: string) => string][] = [
  ["minimum", (value) => `at least ${value}`],
  ["exclusiveMinimum", (value) => `more than ${value}`],
  ["maximum", (value) => `at most ${value}`],
  ["exclusiveMaximum", (value) => `less than ${value}`],
  ["multipleOf", (value) => `a multiple of ${value}`],
  ["minLength", (value) => `at least ${counted(value, "character")}`],
  ["maxLength", (value) => `at most ${counted(value, "character")}`],
  ["minItems", (value) => `at least ${counted(value, "item")}`],
  ["maxItems", (value) => `at most ${counted(value, "item")}`],
  ["uniqueItems", (value) => (value === "true" ? "no item twice" : "")],
  ["format", (value) => `format ${value}`],
  ["pattern", (value) => (value.includes("`") ? `matches ${value}` : `matches \`${value}\``)],
  [PATH_KEYWORD, (value) => `a workspace path to ${value}`],
  ["deprecated", (value) => (value === "true" ? "deprecated" : "")],
];

function counted(count: string, noun: string): string {
  return `${count} ${noun}${count === "1" ? "" : "s"}`;
}

/** `rootName` names a value that is no object. */
export function fieldRows(schema: SchemaObject, rootName?: string): FieldRow[] {
  const slot = Slot.of(schema);
  const rows = new Map<string, FieldRow>();
  // A definition's fields are listed where it is first met, which also ends recursion.
  const listed = new Set<unknown>();
  const visit = (inner: Slot, prefix: string, depth: number): void => {
    const shapes = depth > MAX_DEPTH ? [] : inner.shapes.filter((shape) => !listed.has(shape.keyword("$ref")));
    for (const shape of shapes) if (shape.keyword("$ref")) listed.add(shape.keyword("$ref"));
    const objects = shapes.filter((shape) => shape.fields.size > 0);
    for (const shape of objects) {
      for (const [name, field] of shape.fields) {
        const row = rowOf(
          prefix ? `${prefix}.${name}` : name,
          field,
          objects.every((each) => each.required.has(name)),
        );
        const earlier = rows.get(row.name);
        rows.set(
          row.name,
          earlier
            ? {
                ...earlier,
                type: [...new Set([earlier.type, row.type].flatMap((type) => type.split(" | ")))].join(" | "),
              }
            : row,
        );
        visit(field, row.name, depth + 1);
      }
    }
    for (const shape of shapes.filter(isArray)) visit(shape.element(Infinity), `${prefix}[]`, depth + 1);
  };
  if (rootName !== undefined) rows.set(rootName, rowOf(rootName, slot, true));
  visit(slot, rootName ?? "", 0);
  return [...rows.values()];
}

export function rowOf(name: string, slot: Slot, required: boolean): FieldRow {
  const limitsOf = (inner: Slot): string[] =>
    inner.shapes.flatMap((shape) =>
      LIMITS.flatMap(([keyword, inWords]) =>
        shape.keyword(keyword) === undefined ? [] : inWords(String(shape.keyword(keyword))) || [],
      ),
    );
  const ofItems = slot.shapes
    .filter(isArray)
    .flatMap((shape) => limitsOf(shape.element(Infinity)).map((limit) => `each ${limit}`));
  return {
    name,
    type: typeName(slot, 0),
    required,
    default: JSON.stringify(slot.default),
    description: (slot.shapes.map((shape) => shape.keyword("description")).find(Boolean) as string | undefined) ?? "",
    limits: [...new Set([...limitsOf(slot), ...ofItems])],
  };
}

function isArray(shape: Shape): boolean {
  return shape.types?.includes("array") === true;
}

function typeName(slot: Slot, depth: number): string {
  const names = slot.shapes.flatMap((shape) => {
    const reference = shape.keyword("$ref");
    if (shape.values) return shape.values.map((value) => JSON.stringify(value));
    if (typeof reference === "string" && (depth > 0 || shape.fields.size > 0)) return reference.replace("#/$defs/", "");
    return (shape.types ?? ["any"]).map((type) => {
      if (type !== "array" || shape.keyword("prefixItems")) return type;
      const item = typeName(shape.element(0), depth + 1);
      return item.includes(" | ") ? `(${item})[]` : `${item}[]`;
    });
  });
  return [...new Set(names)].join(" | ") || "never";
}
