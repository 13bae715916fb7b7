import { isObject, type SchemaObject } from "toolwright/internal/compiler";
import type { Located } from "../spec/located.js";
import { merge } from "./merge.js";
import { findRings } from "./rings.js";
import { COMBINATORS, eachSubschema, mapSubschemas, someSchema } from "./subschemas.js";

/** A schema with more parts than this stays a reference, since nested reuse grows exponentially when inlined. */
const LARGEST_INLINED = 2000;
const VALUES_PER_PART = 10;
const PREFIX = "#/$defs/";
/** Their schemas apply to the value itself, not to a part of it. */
export const SAME_VALUE = new Set([...COMBINATORS, "not", "if", "then", "else", "dependentSchemas"]);

/** An entry of `schemas`, or the target of a `$ref` in plain JSON Schema. */
export interface Definition {
  /** Unique in the model. */
  key: string;
  identifier: string;
  schema: SchemaObject;
  /** The identifier of the entry whose plain schema holds it. One from `schemas` has none. */
  owner?: string;
  at: Located;
}

export function referenceTo({ key }: Definition): string {
  return PREFIX + key;
}

/** The schemas that have names. Every `$ref` of a declared schema points at one. */
export class Definitions {
  readonly #byKey = new Map<string, Definition>();
  readonly #byOwner = new Map<string | undefined, Definition[]>();
  readonly #rings = new Map<Definition, Set<Definition>>();
  readonly #haveDefaults = new Map<Set<Definition>, boolean>();
  readonly #sizes = new Map<Definition, number>();

  /** Its schema is set later, since it may refer to itself. */
  add(name: string, details: Pick<Definition, "identifier" | "owner" | "at">): Definition {
    let key = name;
    for (let count = 2; this.#byKey.has(key); count++) key = `${name}${count}`;
    const definition = { key, schema: {}, ...details };
    this.#byKey.set(key, definition);
    if (!this.#byOwner.has(details.owner)) this.#byOwner.set(details.owner, []);
    this.#byOwner.get(details.owner)!.push(definition);
    return definition;
  }

  ownedBy(owner: string | undefined): readonly Definition[] {
    return this.#byOwner.get(owner) ?? [];
  }

  targetOf({ $ref }: SchemaObject): Definition | undefined {
    return typeof $ref === "string" ? this.#byKey.get($ref.slice(PREFIX.length)) : undefined;
  }

  /** The definitions that a schema needs, however indirectly. */
  reachedFrom(schema: SchemaObject): Set<Definition> {
    const reached = new Set(this.namedIn(schema));
    for (const definition of reached) for (const next of this.namedIn(definition.schema)) reached.add(next);
    return reached;
  }

  hasDefaults(schema: SchemaObject): boolean {
    const hasOwn = (each: SchemaObject): boolean => someSchema(each, (node) => "default" in node);
    const leadsToOne = (definition: Definition): boolean => {
      const ring = this.#ringOf(definition);
      if (!this.#haveDefaults.has(ring)) {
        const all = [definition, ...this.reachedFrom(definition.schema)];
        this.#haveDefaults.set(
          ring,
          all.some((each) => hasOwn(each.schema)),
        );
      }
      return this.#haveDefaults.get(ring)!;
    };
    return hasOwn(schema) || this.namedIn(schema).some(leadsToOne);
  }

  /** Whether checking a value against it would come back to it with the same value, and so never end. */
  isCircular(definition: Definition): boolean {
    const reached = new Set<Definition>();
    const visit = (schema: SchemaObject): void => {
      const target = this.targetOf(schema);
      if (target && !reached.has(target)) {
        reached.add(target);
        visit(target.schema);
      }
      eachSubschema(schema, (subschema, keyword) => SAME_VALUE.has(keyword) && visit(subschema));
    };
    visit(definition.schema);
    return reached.has(definition);
  }

  /** The schema standing alone, with what it refers to under `$defs`. */
  attach(schema: SchemaObject, prepare = (each: SchemaObject): SchemaObject => each): SchemaObject {
    const root = prepare(schema);
    const needed = new Set(this.namedIn(root));
    const entries: [string, SchemaObject][] = [];
    for (const definition of needed) {
      const prepared = prepare(definition.schema);
      entries.push([definition.key, prepared]);
      for (const next of this.namedIn(prepared)) needed.add(next);
    }
    return entries.length > 0 ? { ...root, $defs: Object.fromEntries(entries) } : root;
  }

  /** As `attach`, but only recursive and very large definitions stay references. `isAlone` leaves out their `$defs`. */
  inline(schema: SchemaObject, isAlone = false): SchemaObject {
    if (!someSchema(schema, (node) => "$ref" in node || "allOf" in node)) return schema;
    const expand = (each: SchemaObject): SchemaObject => this.#expand(each, [], true);
    return isAlone ? expand(schema) : this.attach(schema, expand);
  }

  /** `needsBody` is for a root, which hosts want spelled out, and for a part that is to be merged with others. */
  #expand(schema: SchemaObject, open: readonly Definition[], needsBody: boolean): SchemaObject {
    const expanded = mapSubschemas(schema, (subschema, keyword) => this.#expand(subschema, open, keyword === "allOf"));
    const target = this.targetOf(schema);
    if (!target && !expanded.allOf) return expanded;
    const own = { ...expanded };
    const isExtended = needsBody || schema.properties !== undefined;
    const parts = Array.isArray(own.allOf) && own.allOf.every(isObject) ? [...own.allOf] : [];
    if (parts.length > 0) delete own.allOf;
    if (target && (this.#isInlined(target) || (isExtended && !open.includes(target)))) {
      delete own.$ref;
      parts.unshift(this.#expand(target.schema, [...open, target], isExtended));
    }
    return [...parts, own].reduce<SchemaObject>(merge, {});
  }

  #isInlined(definition: Definition): boolean {
    if (this.#ringOf(definition).size > 1) return false;
    if (!this.#sizes.has(definition) && this.namedIn(definition.schema).includes(definition))
      this.#sizes.set(definition, Infinity);
    if (!this.#sizes.has(definition)) this.#sizes.set(definition, this.#inlinedSize(definition.schema));
    return this.#sizes.get(definition)! <= LARGEST_INLINED;
  }

  #ringOf(definition: Definition): Set<Definition> {
    if (!this.#rings.has(definition)) {
      const nextOf = ({ schema }: Definition): Definition[] =>
        this.namedIn(schema).filter((each) => !this.#rings.has(each));
      for (const [member, ring] of findRings([definition], nextOf)) this.#rings.set(member, ring);
    }
    return this.#rings.get(definition)!;
  }

  #inlinedSize(schema: SchemaObject): number {
    const target = this.targetOf(schema);
    let size = target && this.#isInlined(target) ? this.#sizes.get(target)! : 1;
    if (Array.isArray(schema.enum)) size += Math.floor(schema.enum.length / VALUES_PER_PART);
    eachSubschema(schema, (subschema) => void (size += this.#inlinedSize(subschema)));
    return size;
  }

  namedIn(schema: SchemaObject, found: Definition[] = []): Definition[] {
    const target = this.targetOf(schema);
    if (target) found.push(target);
    eachSubschema(schema, (subschema) => void this.namedIn(subschema, found));
    return found;
  }
}
