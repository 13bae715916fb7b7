import type { Principal } from "../../contract/principal.js";
import { plainText, type ToolResult } from "../../contract/content.js";
import { errorResult } from "../../core/pipeline/tool-result.js";
import type { ListedTool } from "../../contract/definition.js";
import type { Catalog } from "../../core/catalog.js";
import { isForModel, type Lists } from "../../core/lists.js";
import { isRpcError, isToolError, RpcCode, RpcError, ToolError } from "../../contract/errors.js";
import { isObject, type JsonObject, preview } from "../../contract/json.js";

import { readJson } from "../../contract/numerals.js";
import { authorise } from "../../core/scopes.js";
import { adaptTools } from "../compat/adapt.js";
import type { Reader } from "../results/index.js";
import type { Compat } from "../compat/profiles.js";
import { simplifyInput } from "../compat/simplify.js";
import { CALL, CALL_READ_ONLY, FIND, refuse, textOf } from "./arguments.js";
import { find, FIND_FIELDS, type Finder } from "./find.js";

const CALL_FIELDS = {
  name: { type: "string", description: `A tool's name, from ${FIND}.` },
  arguments: { type: "object", description: "Its arguments, as its inputSchema describes them." },
};

export function searchTools(
  { isReadOnly: hasOnlyReads }: Pick<Catalog, "isReadOnly">,
  compat: Compat | undefined,
  reader: Reader | undefined,
): ListedTool[] {
  const tool = (name: string, description: string, properties: object, isReadOnly: boolean): ListedTool => {
    const schema = {
      type: "object",
      properties,
      required: name === FIND ? undefined : ["name"],
      additionalProperties: false,
    };
    return {
      name,
      description,
      inputSchema: compat ? simplifyInput(schema, compat, true) : (schema as JsonObject),
      annotations: {
        readOnlyHint: isReadOnly,
        destructiveHint: !isReadOnly,
        idempotentHint: isReadOnly,
        openWorldHint: name !== FIND,
      },
    };
  };
  return [
    tool(
      FIND,
      "Find this server's tools, each with its arguments and the way to call it. With no arguments, list its groups.",
      FIND_FIELDS,
      true,
    ),
    tool(CALL_READ_ONLY, `Call a tool that changes nothing. Find it with ${FIND} first.`, CALL_FIELDS, true),
    ...(hasOnlyReads
      ? []
      : [tool(CALL, `Call a tool that may change things. Find it with ${FIND} first.`, CALL_FIELDS, false)]),
    ...(reader ? (compat ? adaptTools([reader.listed], compat, {}) : [reader.listed]) : []),
  ];
}

interface NextCall {
  name: string;
  given: JsonObject;
}

/** The result of a search or of a mistake, or else the real call to make. */
export async function resolveCall(
  { definition, catalog, lists }: Omit<Finder, "bound"> & { lists: Lists },
  principal: Principal,
  name: string,
  given: JsonObject,
  reader: Reader | undefined,
): Promise<ToolResult | NextCall> {
  if (name === reader?.listed.name) return { name, given };
  if (name !== FIND && name !== CALL_READ_ONLY && (name !== CALL || catalog.isReadOnly))
    throw new RpcError(
      RpcCode.invalidParams,
      `Unknown tool ${preview(name)}. This server's tools are found with ${FIND}.`,
    );
  try {
    const stray = Object.keys(given).find((key) => !Object.hasOwn(name === FIND ? FIND_FIELDS : CALL_FIELDS, key));
    if (stray)
      refuse(`${name} has no argument ${preview(stray)}.${name === FIND ? "" : ` A tool's own go under "arguments".`}`);
    const listed = parseOnce(await lists.json("tools", principal));
    if (name !== FIND) return unwrap(catalog, principal, name, given, listed, reader);
    const findable = listed.filter((tool) => isForModel(tool) && catalog.tools.has(tool.name));
    return {
      content: [plainText(JSON.stringify(await find({ definition, catalog, bound: reader?.bound }, findable, given)))],
    };
  } catch (error) {
    // The model chose the name, so the model is told.
    if (isRpcError(error) && !error.neededScopes)
      return errorResult(new ToolError(error.message, { code: "unknown-tool" }));
    if (isToolError(error)) return errorResult(error);
    throw error;
  }
}

function unwrap(
  catalog: Catalog,
  principal: Principal,
  through: string,
  call: JsonObject,
  listed: readonly ListedTool[],
  reader: Reader | undefined,
): NextCall {
  const name = textOf(call, "name") ?? refuse('"name" is missing.');
  if (name === reader?.listed.name) return { name, given: argumentsIn(call) };
  const tool = catalog.tool(name, principal);
  // A host keeps such a tool from the model, and cannot see it here.
  if (listed.some((each) => each.name === tool.name && !isForModel(each)))
    throw new ToolError(`${tool.name} is for its app alone.`, { code: "unknown-tool" });
  const given = argumentsIn(call);
  // A person who always allows the one has not allowed the other.
  if (through === CALL_READ_ONLY && (!tool.hints.includes("read-only") || (given.outputFile && !catalog.isReadOnly))) {
    authorise(principal, tool);
    throw new ToolError(`This call of ${tool.name} may change things. Use ${CALL}.`, { code: "not-read-only" });
  }
  return { name: tool.name, given };
}

function argumentsIn(call: JsonObject): JsonObject {
  let given: unknown = call.arguments ?? {};
  try {
    if (typeof given === "string") given = readJson(given);
  } catch {
    // It is refused below.
  }
  return isObject(given) ? given : refuse(`"arguments" must be an object, not ${preview(given)}.`);
}

let parsed: { json: string; tools: ListedTool[] } | undefined;

function parseOnce(json: string): ListedTool[] {
  if (parsed?.json !== json) parsed = { json, tools: JSON.parse(json) as ListedTool[] };
  return parsed.tools;
}
