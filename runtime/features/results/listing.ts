// Output schemas that allow a result which was cut.
import type { ListedTool, ToolEntry } from "../../contract/definition.js";
import { isObject, type JsonObject } from "../../contract/json.js";
import { nest } from "../../contract/schema/nest.js";
import { Slot } from "../../contract/schema/shape.js";
import type { SchemaObject } from "../../contract/schema/types.js";
import type { Catalog } from "../../core/catalog.js";
import { isForModel } from "../../core/lists.js";

/** With an open object, a value of the tool's own may have the name too. So nothing is demanded of it. */
const MORE = { description: "Present if the result was cut: { handle, bytes }." };
const FLAT_KEYWORDS = /^(type|properties|required|additionalProperties|anyOf|description|title|\$schema|\$defs)$/;

export function allowCuts(
  tools: readonly ListedTool[],
  catalog: Pick<Catalog, "tools">,
  boundOf: (tool: ToolEntry) => number | undefined,
): ListedTool[] {
  return tools.map((tool) =>
    tool.outputSchema && isForModel(tool) && boundOf(catalog.tools.get(tool.name)!)
      ? { ...tool, outputSchema: allowCut(tool.outputSchema) }
      : tool,
  );
}

function allowCut(schema: SchemaObject): JsonObject {
  const more = moreField(schema);
  const isCut = { required: [more] };
  if (!isFlat(schema))
    return nest(schema, "/anyOf/0", (whole) => ({
      type: "object",
      properties: { [more]: MORE },
      anyOf: [whole, isCut],
    }));
  const { required, anyOf, properties, ...rest } = schema;
  const whole = (anyOf as object[] | undefined) ?? (required ? [{ required }] : undefined);
  return {
    ...rest,
    properties: { ...(properties as object), [more]: MORE },
    ...(whole && { anyOf: [...whole, isCut] }),
  };
}

/** Its root says only which fields there are, so a cut result is still held to the schema of each. */
export function isFlat(schema: SchemaObject): boolean {
  const { anyOf = [], required } = schema as { anyOf?: unknown[]; required?: unknown };
  return (
    Object.keys(schema).every((keyword) => FLAT_KEYWORDS.test(keyword)) &&
    anyOf.every((branch) => !required && isObject(branch) && Object.keys(branch).join() === "required") &&
    !isObject(schema.additionalProperties)
  );
}

/** `_more`, or the first name after it that neither the schema nor the value has. */
export function moreField(schema: SchemaObject | undefined, value: object = {}): string {
  const { shapes } = Slot.of(schema ?? true);
  const isTaken = (name: string): boolean =>
    Object.hasOwn(value, name) || shapes.some(({ fields }) => fields.has(name));
  let name = "_more";
  for (let suffix = 2; isTaken(name); suffix++) name = `_more_${suffix}`;
  return name;
}
