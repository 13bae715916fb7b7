// Valid JSON Schema that some host refuses or misreads.
import { isObject, type SchemaObject } from "toolwright/internal/compiler";
import { contractNode, type Direction } from "../model/contracts.js";
import { COMBINATORS, propertiesOf, requiredOf } from "../model/subschemas.js";
import { overruns, SCHEMA_BYTES, STRING_FORMATS } from "./limits.js";
import { ofListedTools, quoted, type Rule } from "./rule.js";
import { labelOf, type Part, partsOf, placeOfPart } from "./schema-parts.js";

const PORTABLE = "serve with --compat portable";
const GEMINI = "serve with --compat gemini";
const ROOT_CONDITIONS = ["not", "if", "dependentSchemas", "dependentRequired", "dependencies"];
const BOTH: readonly Direction[] = ["input", "output"];

function ofParts(
  isFault: (schema: SchemaObject, part: Part) => boolean,
  explain: string | ((parts: readonly Part[]) => string),
  directions: readonly Direction[] = ["input"],
): Rule {
  return ofListedTools((tool) => {
    const parts = directions.flatMap((direction) =>
      partsOf(tool, direction).filter((part) => isFault(part.schema, part)),
    );
    if (parts.length === 0) return undefined;
    const problem = typeof explain === "string" ? explain : explain(parts);
    return { at: placeOfPart(tool, parts[0]!), message: `At ${quoted(parts.map(labelOf))}: ${problem}` };
  });
}

function ofRoot(explain: (root: SchemaObject) => string | false | undefined): Rule {
  return ofListedTools(({ at, listing }) => {
    const written = contractNode(at, "input");
    const message = !written.isBroken && explain(listing.inputSchema as SchemaObject);
    return message ? { at: written, message } : undefined;
  });
}

const hasType = ({ type }: SchemaObject, name: string): boolean =>
  type === name || (Array.isArray(type) && type.includes(name));

function hostsRefusing(schema: SchemaObject): string[] {
  const { format, type } = schema;
  if (typeof format !== "string" || !(type === undefined || hasType(schema, "string"))) return [];
  return Object.entries(STRING_FORMATS).flatMap(([host, formats]) => (formats.includes(format) ? [] : host));
}

function hasLookaround({ pattern }: SchemaObject): boolean {
  return typeof pattern === "string" && /\(\?<?[=!]/.test(pattern.replace(/\\.|\[(?:\\.|[^\\\]])*\]/gs, "_"));
}

function hasUnicodeProperty({ pattern }: SchemaObject): boolean {
  return typeof pattern === "string" && /\\p\{/i.test(pattern.replaceAll("\\\\", ""));
}

const isTuple = ({ items, prefixItems }: SchemaObject): boolean => Array.isArray(items) || Array.isArray(prefixItems);

function tupleProblems(parts: readonly Part[]): string {
  const problems = parts.map(({ schema, direction }) => {
    if (direction === "output") return "Gemini CLI and opencode refuse a valid result that holds a tuple.";
    return Array.isArray(schema.items)
      ? 'Codex drops a tool that has a list under "items".'
      : "Codex shows a tuple as a list of one type, and Gemini CLI can refuse a valid one.";
  });
  return `${[...new Set(problems)].join(" ")} Use an object with named fields, or ${PORTABLE}.`;
}

export const SCHEMA_RULES = {
  "root-combinator": ofRoot(
    (root) =>
      COMBINATORS.some((keyword) => keyword in root) &&
      `The Anthropic API refuses an input with oneOf, anyOf or allOf at its root, VS Code deletes it, and Codex hides the fields beside it. Move the union into a field, or ${PORTABLE}.`,
  ),
  "root-condition": ofRoot((root) => {
    const found = ROOT_CONDITIONS.filter((keyword) => keyword in root);
    return (
      found.length > 0 &&
      `VS Code and Codex delete ${quoted(found)} from the root of an input, so the model never sees the condition. Move it into a field, or state it in the description and switch this rule off.`
    );
  }),
  "missing-properties": ofRoot(
    (root) =>
      !("properties" in root) &&
      !COMBINATORS.some((keyword) => keyword in root) &&
      `OpenAI's API refuses an input with no "properties". List its fields, or write "properties: {}" in an inputSchema.`,
  ),
  "unlisted-required": ofRoot((root) => {
    const unlisted = requiredOf(root).filter((name) => !Object.hasOwn(propertiesOf(root), name));
    return (
      unlisted.length > 0 &&
      `VS Code deletes ${quoted(unlisted)} from "required" and Codex does not show it, so the model leaves it out. List it under "properties", or ${PORTABLE}.`
    );
  }),
  "schema-size": ofRoot((root) => {
    const bytes = Buffer.byteLength(JSON.stringify(root));
    const problem = overruns(bytes, SCHEMA_BYTES);
    return (
      problem &&
      `The input schema has ${bytes} bytes. ${problem} Shorten it, split the tool, or serve with --compat codex.`
    );
  }),
  "schema-dialect": ofParts(
    (schema) => "$schema" in schema,
    `Gemini's API refuses "$schema", and Claude Desktop can fail each call whose output declares draft-07. Remove it, or ${PORTABLE}.`,
    BOTH,
  ),
  "schema-ref": ofParts(
    (schema) => "$ref" in schema,
    `Gemini's API refuses a $ref. A recursive or very large type is published as one. Spell the type out, or ${PORTABLE}.`,
  ),
  "boolean-schema": ofParts(
    (schema) => !Object.values(propertiesOf(schema)).every(isObject),
    `Claude Desktop, Gemini CLI and opencode lose all of a server's tools if a field's schema is true or false. Write {} for any value, or ${PORTABLE}.`,
    BOTH,
  ),
  "array-items": ofParts(
    (schema) => hasType(schema, "array") && !schema.items,
    `VS Code stops the chat at an array with no "items", and Codex shows it as one of strings. Give the type of its items, or ${PORTABLE}.`,
  ),
  tuple: ofParts(
    (schema, { direction }) =>
      isTuple(schema) && (direction === "input" || (Array.isArray(schema.prefixItems) && "items" in schema)),
    tupleProblems,
    BOTH,
  ),
  "type-array": ofParts(
    ({ type }) => Array.isArray(type),
    `Gemini's API refuses a list of types, and Cursor can refuse a valid value for one. Use one type, optional rather than nullable, or ${PORTABLE}.`,
  ),
  "union-argument": ofParts(
    (schema, { keyword, parent }) =>
      keyword === "properties" && !parent!.parent && !("type" in schema) && ("anyOf" in schema || "oneOf" in schema),
    "Claude Desktop tends to send the objects of a union with no type as text. Use one type: optional rather than nullable, and an argument for each alternative.",
  ),
  "const-value": ofParts(
    (schema) => "const" in schema,
    `Gemini's API refuses "const". Write an enum of one string, or ${GEMINI}.`,
  ),
  "number-enum": ofParts(
    (schema) => Array.isArray(schema.enum) && schema.enum.some((value) => typeof value === "number"),
    `Gemini's API refuses numbers in an enum. Use strings or a range, or ${GEMINI}.`,
  ),
  "string-format": ofParts(
    (schema) => hostsRefusing(schema).length > 0,
    (parts) => {
      const formats = quoted(parts.map(({ schema }) => schema.format as string));
      const hosts = new Set(parts.flatMap(({ schema }) => hostsRefusing(schema)));
      return `${[...hosts].join(" and ")} can refuse the format ${formats}. State it in the description, or ${GEMINI}${hosts.size > 1 ? " or openai" : ""}.`;
    },
  ),
  "pattern-lookaround": ofParts(
    hasLookaround,
    `OpenAI's API refuses a pattern that looks ahead or behind. Rewrite it, or ${PORTABLE}.`,
  ),
  "pattern-unicode": ofParts(
    hasUnicodeProperty,
    `OpenAI's API refuses a pattern with a Unicode property, such as \\p{L}. State it in the description, or ${PORTABLE}.`,
  ),
  "null-default": ofParts(
    (schema) => schema.default === null,
    `Claude's desktop app can demand a field whose default is null, and send the word "null". Make it optional with no default, or ${PORTABLE}.`,
  ),
} satisfies Record<string, Rule>;
