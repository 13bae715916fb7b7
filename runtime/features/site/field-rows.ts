// A schema as the rows of a table: one for each field, nested ones too.
import { isArray, limitsOf, typeName } from "../../contract/schema/in-words.js";
import { Slot } from "../../contract/schema/shape.js";
import type { SchemaObject } from "../../contract/schema/types.js";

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
  return {
    name,
    type: typeName(slot),
    required,
    default: JSON.stringify(slot.default),
    description: (slot.shapes.map((shape) => shape.keyword("description")).find(Boolean) as string | undefined) ?? "",
    limits: limitsOf(slot),
  };
}

/** `notes` is the description and the limits together. */
export function withNotes(row: FieldRow): FieldRow & { notes: string } {
  const limits = row.limits.join("; ").replace(/^./, (first) => first.toUpperCase());
  return { ...row, notes: [row.description.trim(), limits && `${limits}.`].filter(Boolean).join(" ") };
}
