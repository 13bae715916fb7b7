// `generated/schemas.ts`: each named schema as the runtime reads it, and the schemas of entries in terms of those.
import { getOwn, isObject, type JsonObject, type SchemaObject } from "toolwright/internal/compiler";
import { type Direction, formsOf } from "../model/contracts.js";
import type { Definition, Definitions } from "../model/definitions.js";
import type { Contract, Model } from "../model/model.js";
import { branchesOf, mapSubschemas, propertiesOf } from "../model/subschemas.js";
import { literal, objectLiteral, Raw } from "./code.js";
import { constant, printModule, type Statement } from "./structures.js";

interface Form {
  /** Of its constant. */
  name: string;
  checked: SchemaObject;
}

const formsByDefinition = new WeakMap<Definition, Record<Direction, Form>>();

/** An output has a form of its own only where that differs, as it does for a path. */
function formOf(definitions: Definitions, definition: Definition, direction: Direction): Form {
  if (!formsByDefinition.has(definition)) {
    const [input, output] = (["input", "output"] as const).map((each): Form => {
      const { checked } = formsOf(definitions, definition.schema, each, true);
      return { name: `${each === "input" ? "schemaOf" : "outputOf"}${definition.identifier}`, checked };
    }) as [Form, Form];
    formsByDefinition.set(definition, { input, output: isSame(input.checked, output.checked) ? input : output });
  }
  return formsByDefinition.get(definition)![direction];
}

export function schemasModule({ definitions }: Model): string {
  const statements: Statement[] = [];
  const isDeclared = new Map<Form, boolean>();
  // A constant follows those that it uses. One that would come to use itself is spelled out there.
  const declare = (definition: Definition, direction: Direction): Form | undefined => {
    const form = formOf(definitions, definition, direction);
    if (!isDeclared.has(form)) {
      isDeclared.set(form, false);
      const value = withNames(definitions, form.checked, definition.schema, (used) => declare(used, direction));
      statements.push(constant({ name: form.name, initializer: literal(value) }));
      isDeclared.set(form, true);
    }
    return isDeclared.get(form) ? form : undefined;
  };
  for (const definition of definitions.ownedBy(undefined)) {
    declare(definition, "input");
    declare(definition, "output");
  }
  return printModule(undefined, statements);
}

/** A contract's checked schema, for `literal`. The constants that it uses are added to `names`. */
export function checkedValue(
  { definitions }: Model,
  contract: Contract,
  direction: Direction,
  names: Set<string>,
): unknown {
  const find = (definition: Definition): Form => formOf(definitions, definition, direction);
  return withNames(definitions, contract.checked, contract.declared, find, names);
}

/** The declared schema only says where to look. A name is used for what is equal, so the value stays the same. */
function withNames(
  definitions: Definitions,
  root: SchemaObject,
  declaredRoot: SchemaObject,
  find: (definition: Definition) => Form | undefined,
  names?: Set<string>,
): unknown {
  const visit = (checked: SchemaObject, declared: unknown): unknown => {
    if (!isObject(declared)) return checked;
    const parts = [declared, ...branchesOf(declared, "allOf").filter(isObject)];
    const target = parts.map((part) => definitions.targetOf(part)).find(Boolean);
    const form = target && target.owner === undefined && !checked.$ref ? find(target) : undefined;
    const inherited = form && inheritedFrom(form, checked);
    if (form && inherited) names?.add(form.name);
    const own = inherited?.own ?? checked;
    const counts = new Map<string, number>();
    const value: JsonObject = mapSubschemas(own, (subschema, keyword, name) => {
      if (keyword === "$defs") return visit(subschema, { $ref: `#/$defs/${name}` }) as SchemaObject;
      const index = counts.get(keyword) ?? 0;
      counts.set(keyword, index + 1);
      const member = (holder: unknown): unknown =>
        Array.isArray(holder) ? holder[index] : name ? getOwn(holder, name) : holder;
      return visit(subschema, parts.map((part) => member(part[keyword])).findLast(Boolean)) as SchemaObject;
    });
    if (!form || !inherited) return value;
    if (Object.keys(value).length === 0) return new Raw(form.name);
    const fields = inherited.addsFields && {
      properties: spread(`${form.name}.properties`, value.properties as object),
    };
    return spread(form.name, { ...value, ...fields });
  };
  return definitions.ownedBy(undefined).length > 0 ? visit(root, declaredRoot) : root;
}

/** What a schema has beyond a form, if it has all the form's keywords. */
function inheritedFrom(
  { checked: base }: Form,
  schema: SchemaObject,
): { own: JsonObject; addsFields: boolean } | undefined {
  if (!Object.keys(base).every((keyword) => Object.hasOwn(schema, keyword))) return undefined;
  const own = Object.fromEntries(Object.entries(schema).filter(([keyword, value]) => !isSame(value, base[keyword])));
  const [fields, baseFields] = [propertiesOf(own), propertiesOf(base)];
  const added = Object.fromEntries(
    Object.entries(fields).filter(([name, field]) => !isSame(field, getOwn(baseFields, name))),
  );
  const addsFields =
    Object.keys(added).length < Object.keys(fields).length && isSame({ ...baseFields, ...added }, fields);
  if (addsFields) own.properties = added;
  return { own, addsFields };
}

function spread(name: string, members: object): unknown {
  return new Raw(objectLiteral(Object.entries(members), name));
}

/** The order of fields counts, since results and messages follow it. */
function isSame(left: unknown, right: unknown): boolean {
  return JSON.stringify(left) === JSON.stringify(right);
}
