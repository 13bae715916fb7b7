// Declared schemas as TypeScript types.
import { isObject, type Schema, type SchemaObject } from "toolwright/internal/compiler";
import type { OptionalKind, PropertySignatureStructure, TypeElementMemberedNodeStructure } from "ts-morph";
import type { Definition, Definitions } from "../model/definitions.js";
import { branchesOf, hasOneType, propertiesOf, requiredOf } from "../model/subschemas.js";
import { code, docsOf, key, literal, type Source, textOf } from "./code.js";
import { combinedType, interfaceOf, objectType, type Statement, typeAlias } from "./structures.js";

/** A field with a default is optional in a value as it is `sent`, and present once defaults are `filled`. */
export type View = "sent" | "filled";

/** A type, with the loosest operator at its top, which decides where it needs parentheses. */
interface Printed {
  type: Source;
  operator?: "|" | "&";
  /** Of an object with fields. */
  members?: TypeElementMemberedNodeStructure;
}

export type Property = OptionalKind<PropertySignatureStructure>;

const UNKNOWN = { type: "unknown" };
const NEVER = { type: "never" };
const TAGS = [
  "minimum",
  "maximum",
  "exclusiveMinimum",
  "exclusiveMaximum",
  "minLength",
  "maxLength",
  "pattern",
  "format",
  "minItems",
  "maxItems",
  "default",
];

export class TypePrinter {
  /** The names from `schemas` that the printed types use. */
  readonly sharedNames = new Set<string>();

  constructor(private readonly definitions: Definitions) {}

  /** An exported interface if the type is one object, else an alias. */
  declare(name: string, schema: SchemaObject, view: View, description = schema.description): Statement {
    const { type, members } = this.#print(schema, view);
    const docs = docsOf(description);
    return members ? interfaceOf({ name, docs, ...members }) : typeAlias(name, type, docs);
  }

  declareDefinition({ identifier, schema }: Definition): Statement[] {
    const filled = this.definitions.hasDefaults(schema) && this.declare(`${identifier}WithDefaults`, schema, "filled");
    return [this.declare(identifier, schema, "sent"), ...(filled ? [filled] : [])];
  }

  /** A member of an object type, with its comment. */
  member(name: string, schema: Schema, view: View, isPresent: boolean): Property {
    const facts = typeof schema === "object" ? schema : {};
    const tags = Object.keys(facts)
      .filter((keyword) => TAGS.includes(keyword))
      .toSorted((a, b) => TAGS.indexOf(a) - TAGS.indexOf(b))
      .map((tag) => `@${tag} ${JSON.stringify(facts[tag])}`);
    const docs = docsOf(facts.description, [...tags, facts.deprecated === true && "@deprecated"]);
    return { name: key(name), hasQuestionToken: !isPresent, type: this.#print(schema, view).type, docs };
  }

  #print(schema: Schema, view: View): Printed {
    if (typeof schema === "boolean") return schema ? UNKNOWN : NEVER;
    if (isObject(schema.not) && Object.keys(schema.not).length === 0) return NEVER;
    const values = "const" in schema ? [schema.const] : (schema.enum as unknown[] | undefined);
    if (values)
      return join(
        values.map((value) => ({ type: literal(value) })),
        "|",
      );
    if (hasOneType(schema)) return this.#ofType(schema.type as string, schema, view);
    const target = this.definitions.targetOf(schema);
    const others = [
      ...(target ? [this.#named(target, view)] : []),
      ...branchesOf(schema, "allOf").map((part) => this.#print(part, view)),
      ...["anyOf", "oneOf"]
        .filter((keyword) => keyword in schema)
        .map((keyword) =>
          join(
            branchesOf(schema, keyword).map((branch) => this.#print(branch, view)),
            "|",
          ),
        ),
    ].filter((part) => part !== UNKNOWN);
    const hasFields = ["properties", "required", "additionalProperties", "patternProperties"].some(
      (keyword) => keyword in schema,
    );
    const implied = hasFields ? ["object"] : "items" in schema || "prefixItems" in schema ? ["array"] : [];
    const types = schema.type === undefined ? implied : ([schema.type].flat() as string[]);
    // Beside parts that list the fields, "any object" would hide mistakes.
    const saysNothing =
      types.length === 0 || (others.length > 0 && !hasFields && types.length === 1 && types[0] === "object");
    return join(
      saysNothing
        ? others
        : [
            ...others,
            join(
              types.map((type) => this.#ofType(type, schema, view)),
              "|",
            ),
          ],
      "&",
    );
  }

  #named({ identifier, schema, owner }: Definition, view: View): Printed {
    const type = view === "filled" && this.definitions.hasDefaults(schema) ? `${identifier}WithDefaults` : identifier;
    if (owner === undefined) this.sharedNames.add(type);
    return { type };
  }

  #ofType(type: string, schema: SchemaObject, view: View): Printed {
    if (type === "object") return this.#object(schema, view);
    if (type !== "array") return { type: type === "integer" ? "number" : type };
    const rest = code`${grouped(this.#print((schema.items ?? true) as Schema, view))}[]`;
    const first = branchesOf(schema, "prefixItems").map((item, index) => {
      const printed = this.#print(item, view);
      return index < Number(schema.minItems ?? 0) ? printed.type : code`${grouped(printed)}?`;
    });
    const isFixed = schema.items === false || Number(schema.maxItems) <= first.length;
    const items = [...first, ...(isFixed ? [] : [code`...${rest}`])];
    return { type: first.length === 0 ? rest : `[${items.map(textOf).join(", ")}]` };
  }

  #object(schema: SchemaObject, view: View): Printed {
    const properties = propertiesOf(schema);
    const required = requiredOf(schema);
    const isPresent = (name: string): boolean =>
      required.includes(name) || (view === "filled" && this.#hasDefault(properties[name]!));
    const listed = Object.entries(properties).map(([name, field]) => this.member(name, field, view, isPresent(name)));
    const demanded = required
      .filter((name) => !Object.hasOwn(properties, name))
      .map((name) => ({ name: key(name), type: "{} | null" }));
    const fields = [...listed, ...demanded];
    const others = [
      schema.additionalProperties ?? schema.unevaluatedProperties ?? [],
      Object.values(schema.patternProperties ?? {}),
    ].flat() as Schema[];
    const otherType = join(
      others.map((other) => this.#print(other, view)),
      "|",
    );
    if (fields.length === 0 && others.length === 0 && !("properties" in schema))
      return { type: "{ [name: string]: unknown }" };
    // An index signature of `never` would forbid the fields that an extension adds.
    if (fields.length === 0)
      return { type: otherType === NEVER ? "object" : code`{ [name: string]: ${otherType.type} }` };
    // An index signature must also cover the listed fields.
    const indexSignatures = otherType === NEVER ? [] : [{ keyName: "name", returnType: "unknown" }];
    const members = { properties: fields, indexSignatures };
    return { type: objectType(members), members };
  }

  #hasDefault(schema: Schema): boolean {
    if (typeof schema === "boolean") return false;
    const parts = [this.definitions.targetOf(schema)?.schema ?? false, ...branchesOf(schema, "allOf")];
    return "default" in schema || parts.some((part) => this.#hasDefault(part));
  }
}

function join(parts: readonly Printed[], operator: "|" | "&"): Printed {
  const [neutral, absorbing] = operator === "|" ? [NEVER, UNKNOWN] : [UNKNOWN, NEVER];
  const counted = parts.filter((part) => part !== neutral);
  if (counted.includes(absorbing)) return absorbing;
  if (counted.length <= 1) return counted[0] ?? neutral;
  const distinct = new Map(counted.map((part) => [textOf(part.type), part]));
  if (distinct.size === 1) return counted[0]!;
  const types = Array.from(distinct, ([type, part]) =>
    part.operator === operator ? type : grouped({ ...part, type }),
  );
  return { type: combinedType(operator, types), operator };
}

function grouped({ type, operator }: Printed): Source {
  return operator ? code`(${type})` : type;
}
