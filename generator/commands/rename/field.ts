import { didYouMean, isObject, tokenize } from "toolwright/internal/compiler";
import { BACKENDS } from "../../model/backends/index.js";
import { contractNode, fieldNamesOf } from "../../model/contracts.js";
import type { Definition } from "../../model/definitions.js";
import { fieldMapIn } from "../../model/field-map.js";
import { isFrom } from "../../model/from/index.js";
import { entriesOf, type Model, type Tool } from "../../model/model.js";
import { isLiteral } from "../../model/placeholders.js";
import type { Located } from "../../spec/located.js";
import { Refusal } from "./edits.js";
import { type CodeChange, earlierCalls, literally, ownTool, type Renaming } from "./renaming.js";
import { scalar } from "./spec-editor.js";

/** Keys of a backend whose text is no template. */
const VERBATIM = /^(command\.(platforms\.\w+\.)?match|http\.pick)$/;

export function renameField(renaming: Renaming, toolName: string, old: string, name: string): CodeChange {
  const { model, specs, notes } = renaming;
  const tool = ownTool(model, toolName);
  checkNames(tool, old, name);
  const { field, holder } = declarationOf(model, tool, old);
  specs.renameKey(field, field.step === old ? name : `${name}?`);
  specs.addAlias(field, old, name);
  if (holder) renameInConditions(renaming, holder, old, name);

  const calls = [...(tool.at.at("examples").items() as Located[]), ...earlierCalls(model, tool)];
  for (const given of calls.map((call) => call.at("input", old)))
    if (given.value !== undefined) specs.renameKey(given, name);
  if (tool.at.at("timeout", "field").value === old) specs.setText(tool.at.at("timeout", "field"), name);
  renamePlaceholders(renaming, tool, old, name);
  if (tool.at.at("worker").value !== undefined)
    notes.push(`The worker now gets the argument "${name}". Its program has to know that name.`);
  return (code) => code.renameField(tool, old, name);
}

function checkNames(tool: Tool, old: string, name: string): void {
  const fields = fieldNamesOf(tool.input);
  const aliases = new Map(Object.entries(tool.fieldAliases ?? {}));
  if (aliases.has(old)) throw new Refusal(`"${old}" is an alias of the argument ${aliases.get(old)}.`);
  if (!fields.includes(old) && tool.output && fieldNamesOf(tool.output).includes(old))
    throw new Refusal(
      `"${old}" is a field of the output, where no alias can keep callers working. Only arguments are renamed.`,
    );
  if (!fields.includes(old))
    throw new Refusal(`"${old}" is not an argument of ${tool.name}.${didYouMean(old, fields)}`);
  if (!/^[A-Za-z_][\w-]*$/.test(name))
    throw new Refusal(`"${name}" cannot be the new name. Use letters, digits, _ and -, starting with a letter or _.`);
  if (fields.includes(name)) throw new Refusal(`The name "${name}" is taken by another argument of ${tool.name}.`);
  if ((aliases.get(name) ?? old) !== old)
    throw new Refusal(`The name "${name}" is taken, as an alias of ${aliases.get(name)}.`);
}

/** `holder` is the mapping that has the field under `fields` or `properties`. */
function declarationOf(model: Model, tool: Tool, name: string): { field: Located; holder?: Located } {
  const input = contractNode(tool.at, "input");
  if (input.step === "inputSchema")
    throw new Refusal(`${tool.name} has an "inputSchema", whose fields take no aliases. Write it as "input" first.`);
  const fieldIn = (fields: Located): Located | undefined =>
    [fields.at(name), fields.at(`${name}?`)].find(({ value }) => value !== undefined);
  const reached = [...model.definitions.reachedFrom(tool.input.declared)];
  const own = fieldIn(fieldMapIn(input));
  const bases = reached.filter((each) => isBaseOf(model, tool.input.declared, each));
  const stating = bases.filter(({ schema }) => isObject(schema.properties) && Object.hasOwn(schema.properties, name));
  const [base] = stating;
  if (own && !base) return { field: own };
  const source = base && reached.find((each) => isFrom(each) && (each === base || isBaseOf(model, each.schema, base)));
  if (source)
    throw new Refusal(
      `"${name}" comes from ${String(source.at.at("from").value)}, by the schema ${source.key}. Rename it there. It cannot have an alias.`,
    );
  const field = base && (fieldIn(base.at.at("fields")) ?? fieldIn(base.at.at("properties")));
  if (!field || own || stating.length > 1)
    throw new Refusal(
      `"${name}" is stated in more than one part of the input, or in a branch of it. Rename it by hand.`,
    );
  const others = usersOf(model, tool, base);
  if (others.length > 0)
    throw new Refusal(
      `"${name}" comes from the schema ${base.key}, which is also used by ${others.join(", ")}. Give ${tool.name} an input of its own first.`,
    );
  return { field, holder: base.at };
}

/** Whether the definition applies to the value itself, and not to a part of it. */
function isBaseOf(model: Model, schema: Definition["schema"], base: Definition): boolean {
  const target = model.definitions.targetOf(schema);
  const parts = [target?.schema, schema.allOf, schema.anyOf, schema.oneOf].flat().filter(isObject);
  return target === base || parts.some((part) => isBaseOf(model, part, base));
}

function usersOf(model: Model, tool: Tool, base: Definition): string[] {
  const uses = (schema: Definition["schema"] | undefined): boolean =>
    !!schema && model.definitions.reachedFrom(schema).has(base);
  return [
    ...entriesOf(model).flatMap((entry) => [
      ...(entry !== tool && uses(entry.input.declared) ? [`the ${entry.kind} ${entry.name}`] : []),
      ...(entry.kind === "tool" && uses(entry.output?.declared) ? [`the output of ${entry.name}`] : []),
    ]),
    ...model.settings.filter(({ contract }) => uses(contract.declared)).map(({ name }) => `the setting ${name}`),
    ...[tool.input.declared, ...Array.from(model.definitions.reachedFrom(tool.input.declared), ({ schema }) => schema)]
      .filter(({ properties }) => isObject(properties) && uses({ properties }))
      .slice(0, 1)
      .map(() => "a field inside this input"),
  ];
}

function renameInConditions({ specs }: Renaming, holder: Located, old: string, name: string): void {
  const dependents = holder.at("dependentRequired").entries() as [string, Located][];
  for (const list of [holder.at("required"), ...dependents.map(([, each]) => each)])
    for (const item of list.items() as Located[]) if (item.value === old) specs.setText(item, name);
  for (const keyword of ["dependentRequired", "dependentSchemas", "default"])
    if (holder.at(keyword, old).value !== undefined) specs.renameKey(holder.at(keyword, old), name);
}

/** Inside a string or a comment of SQL, braces are text. */
function isInCode({ databases }: Model, tool: Tool, { value }: Located): (offset: number) => boolean {
  const named = tool.at.at("sql", "database").value;
  const { engine } = databases.find(({ entry }) => !entry.owner && (named ?? entry.name) === entry.name)?.entry ?? {};
  const tokens = engine && typeof value === "string" ? [...tokenize(value, engine)] : [];
  return (offset) => tokens.some(({ kind, start }) => kind === "braces" && start === offset - 1);
}

function renamePlaceholders({ model, specs }: Renaming, tool: Tool, old: string, name: string): void {
  const word = literally(old);
  // A name in double braces is none.
  const placeholder = new RegExp(`(?<=\\{)(?!(?<=\\{\\{)${word}\\}\\})${word}(?=\\})`, "g");
  let count = 0;
  const visit = (at: Located): void => {
    const place = at.steps.slice(2).join(".");
    if (isLiteral(at.value) || VERBATIM.test(place)) return;
    const isCondition = place.startsWith("command.") && at.step === "if" && !/\.(stdin|env)\./.test(place);
    if (isCondition && at.value === old) specs.setText(at, name);
    if (place === "http.url") specs.replaceIn(at, new RegExp(`(?<=\\{\\+)${word}(?=\\})`, "g"), name);
    if (place.startsWith("with.") && typeof at.value === "string" && at.value.search(placeholder) >= 0) count++;
    specs.replaceIn(at, placeholder, name, /^sql\b/.test(place) ? isInCode(model, tool, at) : undefined);
    for (const inner of [...at.items(), ...at.entries().map(([, member]) => member)] as Located[]) visit(inner);
  };
  const keys = Object.entries(BACKENDS).flatMap(([key, { companions = [] }]) => [key, ...companions]);
  for (const key of ["cli", ...keys]) visit(tool.at.at(key));

  // The other side must still get the name that it knows.
  const style = tool.at.at("http", "path", old);
  if (style.value !== undefined) specs.renameKey(style, name);
  if (style.at("style").value === "matrix" && style.at("name").value === undefined)
    specs.addMember(style, "name", scalar(old));
  const stated = tool.at.at("with");
  if (tool.at.at("upstream").value === undefined || count > 0 || stated.at(old).value !== undefined) return;
  if (stated.value === undefined) specs.addMember(tool.at, "with", `{ ${scalar(old)}: "{${name}}" }`);
  else specs.addMember(stated, old, `"{${name}}"`);
}
