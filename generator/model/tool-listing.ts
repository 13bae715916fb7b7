// A tool as `tools/list` shows it.
import {
  isObject,
  isSafeToRepeat,
  type JsonObject,
  jsonBytes,
  nest,
  resolveReference,
  type SchemaObject,
  summarise,
} from "toolwright/internal/compiler";
import { asObjectRoot } from "./contracts.js";
import type { Contract, Tool } from "./model.js";
import { branchesOf, COMBINATORS, propertiesOf } from "./subschemas.js";

/** Every tool of a stateful group repeats it, so it is short. */
export const SESSION_ARGUMENT = { type: "string", description: "Only if given one." };
const SESSION_RESULT = { type: "string", description: 'Pass this as "session" in later calls.' };
const OUTPUT_FILE_ARGUMENT = {
  type: "string",
  description: "A workspace file to save the result in. Only its path and size come back.",
};
const OUTPUT_FILE_RESULT = {
  type: "object",
  properties: { path: { type: "string" }, size: { type: "integer" } },
  required: ["path", "size"],
};

export function listTool(tool: Tool): JsonObject {
  const { hints, deprecated, listing } = tool;
  const isReadOnly = hints.includes("read-only");

  // The protocol has no place for this, and a model reads only the description.
  const notice = deprecated === true ? "Deprecated. " : deprecated && `Deprecated: ${deprecated.trim()}\n\n`;
  return {
    name: tool.name,
    title: tool.title,
    description: `${notice ?? ""}${tool.description}`,
    ...listedSchemas(tool),
    annotations: {
      readOnlyHint: isReadOnly && !tool.outputFile,
      destructiveHint: hints.includes("destructive"),
      idempotentHint: isSafeToRepeat(hints),
      openWorldHint: hints.includes("open-world"),
    },
    icons: listing.icons,
    _meta: deprecated
      ? { ...(listing._meta as JsonObject | undefined), "toolwright/deprecated": deprecated }
      : listing._meta,
  };
}

export function listedSchemas(tool: Tool): JsonObject {
  const { input, output, maxSchema } = tool;
  const addedArguments = {
    ...(tool.group?.stateful && { session: SESSION_ARGUMENT }),
    ...(tool.outputFile && { outputFile: OUTPUT_FILE_ARGUMENT }),
  };
  return {
    inputSchema: within(maxSchema, input, (schema) => withFields(asObjectRoot(schema), addedArguments)),
    outputSchema: output && within(maxSchema, output, (schema) => publishedOutput(tool, schema)),
  };
}

/** `finish` adds what the runtime does, which must not be summarised away. */
function within(
  bytes: number | undefined,
  contract: Contract,
  finish: (own: SchemaObject) => SchemaObject,
): SchemaObject {
  let listed = finish(contract.published);
  if (bytes === undefined) return listed;
  for (let room = bytes; jsonBytes(listed) > bytes && room > 0; room -= Math.max(100, jsonBytes(listed) - bytes))
    listed = finish(summarise(contract.resolved, room));
  return listed;
}

function publishedOutput(tool: Tool, published: SchemaObject): SchemaObject {
  const whole = tool.wrapsOutput
    ? nest(published, "/properties/result", (result) => ({
        type: "object",
        properties: { result },
        required: ["result"],
      }))
    : asObjectRoot(published);
  const session = tool.opensSession ? { session: SESSION_RESULT } : {};
  if (!tool.outputFile) return withFields(whole, session);
  const saved = { required: ["outputFile"] };
  const { required, ...rest } = whole;
  const isFlat = Object.keys(rest).every((keyword) =>
    /^(type|properties|additionalProperties|description|title|\$schema)$/.test(keyword),
  );
  if (isFlat)
    return {
      ...withFields(rest, { ...session, outputFile: OUTPUT_FILE_RESULT }),
      ...(required ? { anyOf: [{ required }, saved] } : {}),
    };
  const properties = { ...session, outputFile: OUTPUT_FILE_RESULT };
  return nest(withFields(whole, session), "/anyOf/0", (usual) => ({
    type: "object",
    properties,
    anyOf: [usual, saved],
  }));
}

/** Adds optional fields to an object, also to those of its parts that would refuse them. */
function withFields(root: SchemaObject, fields: JsonObject): SchemaObject {
  if (Object.keys(fields).length === 0) return root;
  const extend = (schema: SchemaObject, open: readonly SchemaObject[]): SchemaObject => {
    if (open.includes(schema)) return schema;
    const { $ref, ...rest } = schema;
    const target = resolveReference($ref, root);
    const whole: JsonObject = isObject(target)
      ? { ...rest, allOf: [target, ...branchesOf(schema, "allOf")] }
      : { ...schema };
    for (const keyword of COMBINATORS.filter((each) => each in whole)) {
      whole[keyword] = branchesOf(whole, keyword).map((branch) =>
        isObject(branch) ? extend(branch, [...open, schema]) : branch,
      );
    }
    const limitsFields = schema === root || "additionalProperties" in schema || "unevaluatedProperties" in schema;
    return limitsFields ? { ...whole, properties: { ...propertiesOf(schema), ...fields } } : whole;
  };
  return extend(root, []);
}
