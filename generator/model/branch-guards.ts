import { isObject, type Schema, type SchemaObject, Slot } from "toolwright/internal/compiler";
import { branchesOf, mapSubschemas, someSchema } from "./subschemas.js";

/**
 * Puts a quick test before each branch of a union that may recur. A validator that collects every error looks into all
 * branches to their ends, which for a tree takes time exponential in its depth. The test follows from the branch, so the
 * same values pass.
 */
export function guardBranches(root: SchemaObject, schema = root): SchemaObject {
  const guarded = { ...mapSubschemas(schema, (inner) => guardBranches(root, inner)) };
  for (const keyword of ["anyOf", "oneOf"].filter((each) => each in schema)) {
    guarded[keyword] = branchesOf(schema, keyword).map((branch, index) => {
      const whole = branchesOf(guarded, keyword)[index]!;
      const test = quickTest(root, branch);
      // oxlint-disable-next-line unicorn/no-thenable -- It is JSON Schema's keyword.
      return test ? { if: test, then: whole, else: false } : whole;
    });
  }
  return guarded;
}

/** Tags tell branches apart best, and leave the intended one to report its missing fields. */
function quickTest(root: SchemaObject, branch: Schema): SchemaObject | undefined {
  if (!isObject(branch) || !someSchema(branch, (node) => "$ref" in node)) return undefined;
  const [shape, ...others] = Slot.within(root, [branch]).shapes;
  if (!shape || others.length > 0) return undefined;
  const tags = [...shape.fields].filter(
    ([name, { shapes }]) => shape.required.has(name) && shapes.length === 1 && shapes[0]!.values?.length === 1,
  );
  if (tags.length > 0)
    return {
      properties: Object.fromEntries(tags.map(([name, slot]) => [name, { const: slot.shapes[0]!.values![0] }])),
    };
  const recurs = (inner: Slot): boolean =>
    inner.shapes.some(({ nodes }) => nodes.some((node) => someSchema(node, (each) => "$ref" in each)));
  return shape.required.size > 0 && [...shape.fields.values()].some(recurs)
    ? { required: [...shape.required] }
    : undefined;
}
