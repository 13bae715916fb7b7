// A field that keeps its old name as an alias is compared with the field that it was.
import { isObject, type JsonObject, type SchemaObject } from "toolwright/internal/compiler";
import type { Parts } from "../../model/backends/behavior.js";
import { SAME_VALUE } from "../../model/definitions.js";
import { mapSubschemas, propertiesOf, requiredOf } from "../../model/subschemas.js";
import type { ToolEntry } from "./catalog.js";
import { type Change, noted } from "./change.js";

/** The older tool with its fields under their newer names, and what became of names and aliases. */
export function followRenames(older: ToolEntry, newer: ToolEntry): { renamed: ToolEntry; changes: Change[] } {
  const [was, is] = [older, newer].map((tool) => new Map(Object.entries(tool.fieldAliases ?? {})));
  if (was!.size + is!.size === 0) return { renamed: older, changes: [] };
  const listed = fieldsOf(older.inputSchema);
  const nameOf = (name: string): string => is!.get(name) ?? name;
  const changes = [
    ...[...is!].flatMap(([alias, field]) => {
      if (listed.has(alias))
        return noted("compatible", `input.${alias} is now ${field}, and keeps this name as an alias.`);
      return was!.has(alias) ? [] : noted("compatible", `input.${field} now has the alias ${alias}.`);
    }),
    ...[...was!].flatMap(([alias, field]) =>
      nameOf(alias) === nameOf(field)
        ? []
        : noted("breaking", `the alias ${alias} no longer stands for input.${field}.`),
    ),
  ];
  // Two old fields that are now one cannot be sent together, so the one that yields counts as gone.
  const targets = [...listed].map(nameOf);
  const rename = (name: string): string =>
    targets.indexOf(nameOf(name)) === targets.lastIndexOf(nameOf(name)) ? nameOf(name) : name;
  const keys = (object: JsonObject): JsonObject =>
    Object.fromEntries(Object.entries(object).map(([name, value]) => [rename(name), value]));
  const inSchema = (schema: SchemaObject): SchemaObject => ({
    ...mapSubschemas(schema, (inner, keyword) => (SAME_VALUE.has(keyword) ? inSchema(inner) : inner)),
    ...("properties" in schema && { properties: keys(propertiesOf(schema)) }),
    ...(isObject(schema.dependentRequired) && {
      dependentRequired: Object.fromEntries(
        Object.entries(schema.dependentRequired).map(([name, needed]) => [
          rename(name),
          (needed as string[]).map(rename),
        ]),
      ),
    }),
    ...("required" in schema && { required: requiredOf(schema).map(rename) }),
  });
  const inText = (text: string | undefined): string | undefined => text?.replace(/(?<=\{\+?)[^{}+]+(?=\})/g, rename);
  const inParts = (parts: Parts | undefined): Parts | undefined =>
    parts &&
    Object.fromEntries(
      Object.entries(parts).map(([part, text]) => [part, typeof text === "string" ? inText(text) : text]),
    );
  const { inputSchema, guardedInput, allowDash, backend, cli, timeout } = older;
  const renamed = {
    ...older,
    inputSchema: inSchema(inputSchema),
    guardedInput: guardedInput && inSchema(guardedInput),
    allowDash: allowDash?.map(rename),
    backend: backend && { ...backend, target: inParts(backend.target), details: inParts(backend.details) },
    cli: inText(cli),
    timeout: typeof timeout === "object" ? { ...timeout, field: rename(timeout.field) } : timeout,
  };
  return { renamed, changes };
}

function fieldsOf(schema: SchemaObject): Set<string> {
  const branches = [schema.allOf, schema.anyOf, schema.oneOf].flat().filter(isObject);
  return new Set([...Object.keys(propertiesOf(schema)), ...branches.flatMap((branch) => [...fieldsOf(branch)])]);
}
