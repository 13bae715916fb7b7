// `aliases` on a field: its earlier names, which callers may still send.
import { ALIASES_KEYWORD } from "toolwright/internal/compiler";
import type { Located } from "../spec/located.js";
import { contractNode, fieldNamesOf, shapesOf } from "./contracts.js";
import { fieldMapIn } from "./field-map.js";
import type { Tool } from "./model.js";
import type { Build } from "./scope.js";
import { someSchema, usesKeyword } from "./subschemas.js";

/** The field's name for each alias, or undefined if there is none. */
export function readFieldAliases({ diagnostics }: Build, tool: Tool): Tool["fieldAliases"] {
  const { input } = tool;
  const written = contractNode(tool.at, "input");
  if (written.isBroken || !usesKeyword(input.resolved, ALIASES_KEYWORD)) return undefined;
  const names = fieldNamesOf(input);
  const added = [tool.group?.stateful && "session", tool.outputFile && "outputFile"];
  const fields = new Map<string, string>();
  const effective = new Set<string>();
  for (const name of names) {
    const shapes = shapesOf(input).flatMap((shape) => shape.fields.get(name)?.shapes ?? []);
    const lists = shapes.flatMap(({ nodes }) => nodes.map((node) => node[ALIASES_KEYWORD] as string[] | undefined));
    for (const list of lists) effective.add(JSON.stringify(list));
    for (const alias of new Set(lists.flatMap((list) => list ?? []))) {
      const at = aliasNode(written, name, alias);
      if (names.includes(alias) || added.includes(alias) || fields.has(alias)) {
        const holder = fields.has(alias) ? `an alias of "${fields.get(alias)}"` : "an argument";
        diagnostics.error(
          at,
          "duplicate",
          `"${alias}" cannot be an alias of "${name}", since it is ${holder} of ${tool.name}.`,
        );
      } else if (tool.headers.some(({ path }) => path[0] === name)) {
        const message = `"${name}" cannot have an alias: under that name, a call would get past the check of its x-mcp-header.`;
        diagnostics.error(at, "bad-header", message);
      } else fields.set(alias, name);
    }
  }
  if (
    someSchema(
      input.resolved,
      (schema) => ALIASES_KEYWORD in schema && !effective.has(JSON.stringify(schema[ALIASES_KEYWORD])),
    )
  ) {
    const message = 'A schema inside an argument has "aliases", which have no effect there. Only arguments take them.';
    diagnostics.warn(written.key, "bad-type", message);
  }
  return fields.size > 0 ? Object.fromEntries(fields) : undefined;
}

/** The input itself stands for a field that comes from a named schema. */
function aliasNode(input: Located, field: string, alias: string): Located {
  const items = [field, `${field}?`].flatMap((key) => fieldMapIn(input).at(key, "aliases").items() as Located[]);
  return items.find(({ value }) => value === alias) ?? input;
}
