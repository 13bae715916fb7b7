import { isObject } from "../json.js";
import { mapSubschemas } from "./subschemas.js";
import type { SchemaObject } from "./types.js";

/** Puts a schema at `pointer` inside a new root, and keeps its references true. */
export function nest(
  schema: SchemaObject,
  pointer: string,
  makeRoot: (inner: SchemaObject) => SchemaObject,
): SchemaObject {
  const rebase = (node: SchemaObject): SchemaObject => {
    const { $ref, definitions } = node;
    const moves = typeof $ref === "string" && /^#(\/(?!\$defs\/|definitions\/)|$)/.test($ref);
    return {
      ...mapSubschemas(node, rebase),
      ...(isObject(definitions) && { definitions: mapSubschemas({ $defs: definitions }, rebase).$defs }),
      ...(moves && { $ref: `#${pointer}${$ref.slice(1)}` }),
    };
  };
  const { $schema, $id, $defs, definitions, ...inner } = rebase(schema);
  return JSON.parse(JSON.stringify({ $schema, $id, ...makeRoot(inner), $defs, definitions })) as SchemaObject;
}
