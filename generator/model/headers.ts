import { getOwn, type SchemaObject } from "toolwright/internal/compiler";
import type { Located } from "../spec/located.js";
import { HEADER_NAME } from "./backends/http.js";
import type { Contract, Tool } from "./model.js";
import type { Build } from "./scope.js";
import { eachSubschema, usesKeyword } from "./subschemas.js";

/** The arguments marked `x-mcp-header`. Clients drop a tool that breaks the specification's rules for it. */
export function findHeaders({ diagnostics }: Build, input: Located, { resolved }: Contract): Tool["headers"] {
  const headers: Tool["headers"] = [];
  const visit = (schema: SchemaObject, path: string[] | undefined): void => {
    const name = schema["x-mcp-header"];
    if (typeof name === "string") {
      const fault = headerFault(name, schema, path, headers);
      if (fault) diagnostics.error(markOf(input, path), "bad-header", `The x-mcp-header "${name}" ${fault}.`);
      else headers.push({ name, path: path! });
    }
    eachSubschema(schema, (inner, keyword, field) =>
      visit(inner, path && keyword === "properties" ? [...path, field] : undefined),
    );
  };
  if (usesKeyword(resolved, "x-mcp-header")) visit(resolved, []);
  return headers;
}

/** A client repeats only what it is shown, and a call that lacks the header is refused. */
export function checkListedHeaders({ diagnostics }: Build, { headers, listing, at }: Tool): void {
  for (const { name, path } of headers) {
    const field = path.reduce((schema, step) => getOwn(getOwn(schema, "properties"), step), listing.inputSchema);
    if (getOwn(field, "x-mcp-header") !== name)
      diagnostics.error(at.at("maxSchema"), "bad-header", `This leaves no room for the x-mcp-header "${name}".`);
  }
}

function headerFault(
  name: string,
  { type }: SchemaObject,
  path: string[] | undefined,
  earlier: Tool["headers"],
): string | undefined {
  if (!HEADER_NAME.test(name)) return "is not a valid header name";
  if (!path?.length) return "must be on a field that is reached through fields alone, not in an array or a union";
  if (!["string", "integer", "boolean"].includes(type as string)) return "must be on a string, an integer or a boolean";
  return earlier.some((header) => header.name.toLowerCase() === name.toLowerCase()) ? "is used twice" : undefined;
}

function markOf(input: Located, [field = ""]: readonly string[] = []): Located {
  const holders = [input.at(field), input.at(`${field}?`), input.at("properties", field)];
  return holders.find(({ value }) => value !== undefined)?.at("x-mcp-header") ?? input;
}
