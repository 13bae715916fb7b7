// OpenAPI's schemas, as the type shorthand.
import { isObject, type JsonObject, setOwn } from "toolwright/internal/compiler";
import { type Names, pascalCase } from "../../../model/identifiers.js";
import { JSON_TYPES } from "../../../model/plain-schema.js";
import { NESTING } from "../../../model/subschemas.js";
import { Inexpressible, isTrue, listOf, objectOf, type Target } from "./document.js";
import { descriptionOf, limitsOf, typesOf } from "./keywords.js";
import type { Notes } from "./notes.js";
import { requiredIn, type SchemaReader } from "./schema-reader.js";

export type TypeSpec = string | false | JsonObject;

const MAX_DEPTH = 50;
const OWN_NESTING = /^(properties|additionalProperties|items|allOf|anyOf|oneOf|\$defs|contentSchema)$/;
/** Steps of a pointer that would make a poor name. */
const STRUCTURE = /^(schema|items|properties|content|additionalProperties|(all|any|one)Of|\d+|\w+\/[\w.+-]+)$/;

/**
 * A reply is typed and no more: its fields are optional, it may have others, and its limits are not checked. An API strays
 * from its description in just these ways, and by then the call has had its effect.
 */
export class SchemaWriter {
  /** The spec's `schemas`. */
  readonly named: Record<string, TypeSpec> = {};
  /** Where notes apply. */
  place = "";
  readonly #names = new Map<unknown, string>();
  readonly #pending: (() => void)[] = [];
  readonly #spelledOut = new Set<unknown>();
  readonly #isReply: boolean;

  constructor(
    readonly reader: SchemaReader,
    private readonly taken: Names,
    private readonly notes: Notes,
  ) {
    this.#isReply = reader.direction === "output";
  }

  /** The name of something that is shared. It is written later, so that neither a ring nor a long chain recurses. */
  nameOf({ value, steps }: Target, write: () => TypeSpec): string {
    if (!this.#names.has(value)) {
      const isSchema = /^(schemas|definitions)$/.test(steps.at(-2) ?? "");
      const stem = pascalCase((isSchema ? steps.at(-1) : steps.findLast((step) => !STRUCTURE.test(step))) ?? "");
      const name = this.taken.claim(stem.replace(/^_/, "Schema") + (this.#isReply ? "Reply" : ""));
      this.#names.set(value, name);
      this.#pending.push(() => {
        this.place = `the schema ${name}`;
        this.named[name] = write();
      });
    }
    return this.#names.get(value)!;
  }

  writePending(): void {
    while (this.#pending.length > 0) this.#pending.pop()!();
  }

  type(given: unknown, depth = 0, hidden: readonly string[] = []): TypeSpec {
    if (!isObject(given)) return given === false ? false : "any";
    try {
      if (depth > MAX_DEPTH) throw new Inexpressible(`A schema is nested more than ${MAX_DEPTH} deep.`);
      return this.#convert(given, depth + 1, hidden);
    } catch (error) {
      if (!(error instanceof Inexpressible)) throw error;
      this.#note(`Any value is allowed here. ${error.message}`);
      return "any";
    }
  }

  #convert(schema: JsonObject, depth: number, outerHidden: readonly string[]): TypeSpec {
    const types = typesOf(schema);
    const unknown = types.find((type) => !JSON_TYPES.includes(type));
    if (unknown !== undefined) throw new Inexpressible(`"${unknown}" is not a type.`);
    if (schema.$dynamicRef !== undefined) throw new Inexpressible("$dynamicRef is not followed.");
    const isWrapped = types.includes("null") && (types.includes("object") || types.includes("array"));
    const own = isWrapped ? types.filter((type) => type !== "null") : types;
    const mapping = this.#mapping(schema, own, depth, outerHidden);
    const isNullable = isWrapped || (types.length === 0 && isTrue(schema.nullable));
    const type = isNullable ? orNull(tidy(mapping)) : mapping;
    return tidy({
      ...asMapping(type),
      description: descriptionOf(schema, !this.#isReply),
      deprecated: isTrue(schema.deprecated) || undefined,
    });
  }

  #mapping(schema: JsonObject, types: readonly string[], depth: number, outerHidden: readonly string[]): JsonObject {
    const hidden = [...outerHidden, ...(schema.allOf || schema.properties ? this.reader.hiddenMembers(schema) : [])];
    const inner = (each: unknown): TypeSpec => this.type(each, depth);
    const part = (each: unknown): TypeSpec => this.type(each, depth, hidden);
    const mayBe = (type: string): boolean => types.length === 0 || types.includes(type);
    const mapping: JsonObject = {
      type: types.join(" | ") || undefined,
      ...(!this.#isReply && limitsOf(schema, types, (reason) => this.#note(reason))),
    };

    const target = this.reader.targetOf(schema);
    const parts = [...(target ? [this.#referred(target, depth, hidden)] : []), ...listOf(schema.allOf).map(part)];
    // The branches of many a `oneOf` overlap, and the API has the last word.
    for (const branches of [schema.oneOf, schema.anyOf].map(listOf).filter((each) => each.length > 0)) {
      const written = branches.map(part);
      parts.push(
        written.every((each) => typeof each === "string") ? [...new Set(written)].join(" | ") : { anyOf: written },
      );
    }
    if (mayBe("object")) Object.assign(mapping, this.#fields(schema, inner, hidden));
    if (types.includes("array")) {
      const isTuple = Array.isArray(schema.items);
      Object.assign(
        mapping,
        isTuple ? { prefixItems: listOf(schema.items).map(inner) } : { items: inner(schema.items) },
      );
    }
    for (const [keyword, value] of this.#isReply ? [] : Object.entries(schema)) {
      const nesting = OWN_NESTING.test(keyword) ? undefined : NESTING.get(keyword);
      if (nesting === "one") mapping[keyword] = inner(value);
      else if (nesting === "list" && listOf(value).length > 0) mapping[keyword] = listOf(value).map(inner);
      else if (nesting === "map")
        mapping[keyword] = Object.fromEntries(
          Object.entries(objectOf(value)).map(([name, each]) => [name, inner(each)]),
        );
      else if (/^(dependentRequired|minContains|maxContains)$/.test(keyword)) mapping[keyword] = value;
    }
    return combine(mapping, parts);
  }

  /** By name, unless what extends it hides one of its members. */
  #referred(target: Target, depth: number, hidden: readonly string[]): TypeSpec {
    const members = hidden.length > 0 && !this.#spelledOut.has(target.value) && this.reader.members(target.value);
    if (!members || !hidden.some((name) => members.properties.has(name) || members.required.has(name)))
      return this.nameOf(target, () => this.type(target.value));
    this.#spelledOut.add(target.value);
    const type = this.type(target.value, depth, hidden);
    this.#spelledOut.delete(target.value);
    return type;
  }

  #fields(schema: JsonObject, inner: (schema: unknown) => TypeSpec, hidden: readonly string[]): JsonObject {
    const all = Object.entries(objectOf(schema.properties));
    const required = this.#isReply ? [] : requiredIn(schema).filter((name) => !hidden.includes(name));
    const fields: JsonObject = {};
    for (const [name, property] of all.filter(([each]) => !hidden.includes(each))) {
      if (name === "" || name === "__proto__" || (name.endsWith("?") && required.includes(name)))
        this.#note(`A field cannot be named "${name}", and is left out.`);
      else setOwn(fields, required.includes(name) ? name : `${name}?`, inner(property));
    }
    const { additionalProperties: others, discriminator, oneOf, anyOf } = schema;
    // A discriminator that is still here has subtypes that the description does not list.
    const isOpen = this.#isReply || others === true || (others === undefined && discriminator && !oneOf && !anyOf);
    const additionalProperties = isObject(others) ? inner(others) : isOpen && all.length > 0 ? true : undefined;
    // The object would refuse a field that it requires.
    const isCombined = !this.#isReply && (oneOf ?? anyOf ?? schema.allOf) !== undefined;
    const unlisted = (isCombined ? this.reader.unlistedMembers(schema) : []).filter((name) => !hidden.includes(name));
    for (const name of unlisted) if (!required.includes(name)) setOwn(fields, `${name}?`, "any");
    if (all.length + unlisted.length === 0)
      return { required: required.length > 0 ? required : undefined, additionalProperties };
    for (const name of required) if (!all.some(([each]) => each === name)) setOwn(fields, name, "any");
    return { fields, additionalProperties };
  }

  #note(reason: string): void {
    this.notes.add(reason, this.place);
  }
}

/** One mapping that demands all the parts too, with `allOf` only where nothing plainer says the same. */
function combine(own: JsonObject, parts: readonly TypeSpec[]): JsonObject {
  const whole = asMapping(tidy(own));
  const left: TypeSpec[] = [];
  for (const part of parts.filter((each) => each !== "any")) {
    const mapping = asMapping(part);
    if (whole.type === "object" && typeof mapping.type === "string" && /^[A-Z]\w*$/.test(mapping.type))
      delete whole.type;
    const isFree = (key: string): boolean => !(key in whole) || key === "description" || whole[key] === mapping[key];
    const keys = new Set([...Object.keys(whole), ...Object.keys(mapping)]);
    if (Object.keys(mapping).every(isFree) && !(keys.has("fields") && keys.has("required")))
      Object.assign(whole, mapping);
    else left.push(part);
  }
  return left.length > 0 ? { ...whole, allOf: left } : whole;
}

function orNull(type: TypeSpec): TypeSpec {
  if (type === "any") return type;
  return typeof type === "string" ? `${type} | null` : { anyOf: [type, "null"] };
}

export function asMapping(type: TypeSpec): JsonObject {
  if (type === false) return { not: "any" };
  return typeof type === "string" ? (type === "any" ? {} : { type }) : { ...type };
}

/** The shortest way to write a mapping. */
export function tidy(given: JsonObject): TypeSpec {
  const mapping = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  const { type, items } = mapping;
  if (type === "object" && mapping.fields) delete mapping.type;
  if (type === "array" && typeof items === "string" && !mapping.prefixItems) {
    mapping.type = items.includes("|") ? `(${items})[]` : `${items}[]`;
    delete mapping.items;
  }
  const keys = Object.keys(mapping);
  if (keys.length === 0 || keys.join() === "type") return (mapping.type as string | undefined) ?? "any";
  // A description reads best before a long list of fields.
  const { fields, ...rest } = mapping;
  return fields ? { ...rest, fields } : mapping;
}
