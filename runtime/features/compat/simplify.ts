// `--compat`: schemas in a form that a host accepts. What it cannot say goes into the description.
import { jsonBytes } from "../../contract/bytes.js";
import { isObject, type JsonObject, jsonEqual, setOwn } from "../../contract/json.js";
import { CODEX_SCHEMA_BYTES } from "./codex.js";
import { described } from "./described.js";
import type { Compat } from "./profiles.js";
import { type Shape, Slot } from "../../contract/schema/shape.js";
import { jsonType } from "../../contract/schema/types.js";

const BASIC_LIMITS = [
  "minimum",
  "maximum",
  "minLength",
  "maxLength",
  "minItems",
  "maxItems",
  "minProperties",
  "maxProperties",
];
const FINER_LIMITS = ["exclusiveMinimum", "exclusiveMaximum", "multipleOf", "uniqueItems"];
/** Portable schemas have only the formats that both take. */
const FORMATS: Partial<Record<Compat, RegExp>> = {
  codex: /./,
  gemini: /^date-time$/,
  openai: /^(date-time|date|time|duration|email|hostname|ipv4|ipv6|uuid)$/,
};
const KEYWORD_TYPES: [RegExp, string[]][] = [
  [/Length$|^(format|pattern)$/, ["string"]],
  [/Items$/, ["array"]],
  [/Properties$/, ["object"]],
  [/imum$|^multipleOf$/, ["number", "integer"]],
];
/** How often a recursive type is spelled out inside itself, and how many parts a schema may grow to. */
const MAX_RECURRENCES = 2;
const MAX_PARTS = 1500;
/** References multiply as they are spelled out. A schema may grow to the larger of these. */
const MAX_GROWTH = 3;
const ROOMY_BYTES = 8000;
/** And a schema that is smaller than this stays so. */
const LARGE_BYTES = 19_000;
/** Lookaround and Unicode properties, which the engines behind model APIs lack. */
const UNPORTABLE_PATTERN = /\(\?<?[=!]|\\[pP]\{/;

export function simplifyInput(schema: JsonObject, profile: Compat, repairsNull: boolean): JsonObject {
  const toDepth = (depth: number): { simple: JsonObject; isCut: boolean } => {
    const simplifier = new Simplifier(profile, repairsNull, depth);
    return { simple: simplifier.root(Slot.of(schema)), isCut: simplifier.isCut };
  };
  if (!JSON.stringify(schema).includes('"$ref":')) return toDepth(Infinity).simple;
  // A level at a time, so that the first argument does not use up the room of the others.
  const bytes = jsonBytes(schema);
  const grown = Math.min(Math.max(ROOMY_BYTES, bytes * MAX_GROWTH), LARGE_BYTES);
  const room = Math.max(profile === "codex" ? CODEX_SCHEMA_BYTES : grown, bytes);
  let best = toDepth(0);
  for (let depth = 1; best.isCut; depth++) {
    const deeper = toDepth(depth);
    if (jsonBytes(deeper.simple) > room) break;
    best = deeper;
  }
  return best.simple;
}

/**
 * Clients check results against it, so it may only lose what cannot make one fail. One with a tuple is left out: clients
 * read its keywords by different drafts, and then refuse valid results.
 */
export function simplifyOutput({ $schema: _dialect, ...schema }: JsonObject): JsonObject | undefined {
  let hasTuple = false;
  const simple = JSON.parse(JSON.stringify(schema), (_key, node: unknown) => {
    if (!isObject(node)) return node;
    const { items, prefixItems, properties } = node;
    hasTuple ||= Array.isArray(items) || Array.isArray(prefixItems);
    for (const [name, member] of Object.entries(isObject(properties) ? properties : {}))
      if (typeof member === "boolean") setOwn(properties as JsonObject, name, member ? {} : { not: {} });
    return node;
  }) as JsonObject;
  return hasTuple ? undefined : simple;
}

class Simplifier {
  /** An object lay deeper than `maxDepth`. */
  isCut = false;
  #parts = 0;
  #depth = 0;
  readonly #open: unknown[] = [];

  constructor(
    private readonly profile: Compat,
    private readonly repairsNull: boolean,
    private readonly maxDepth: number,
  ) {}

  /** Hosts want one flat object, so alternatives are merged. */
  root({ shapes }: Slot): JsonObject {
    const names = new Set(shapes.flatMap((shape) => [...shape.fields.keys(), ...shape.required]));
    const required = [...names].filter((name) => shapes.every((shape) => shape.required.has(name)));
    const slotsOf = (name: string): Slot[] => shapes.flatMap((shape) => shape.fields.get(name) ?? []);
    const properties = Object.fromEntries(
      [...names].map((name) => [name, this.#field(slotsOf(name), required.includes(name))]),
    );
    const choices = new Set(
      shapes.map((shape) => [...shape.required].map((name) => withOnlyValue(name, shape.field(name))).join(" and ")),
    );
    const note = choices.size > 1 && !choices.has("") ? `Give one of: ${[...choices].join("; ")}.` : undefined;
    return described({ type: "object", properties, ...this.#closing(shapes, required) }, [
      shapes[0]?.keyword("description"),
      note,
    ]);
  }

  #field(slots: readonly Slot[], isRequired: boolean): JsonObject {
    const shapes = slots.flatMap((slot) => slot.shapes);
    const schema = this.#union(shapes, isRequired);
    // In strict mode a model must fill every field, and would otherwise invent a value.
    const offersNull = this.profile === "openai" && !isRequired && this.repairsNull && !schema["x-mcp-header"];
    return offersNull ? orNull(schema) : schema;
  }

  #union(shapes: readonly Shape[], isRequired = true): JsonObject {
    const typed = shapes.flatMap((shape) => typesOf(shape).map((type) => ({ shape, type })));
    const isNullable = typed.some(({ type }) => type === "null");
    const others = typed.filter(({ type }) => type !== "null");
    const branches = mergeChoices(
      (others.length > 0 ? others : typed).map(({ shape, type }) => this.#branch(shape, type)),
    );
    const description = shapes.map((shape) => shape.keyword("description")).find(Boolean);
    const fallback = shapes
      .map((shape) => shape.keyword("default"))
      .find((value) => value !== undefined && value !== null);
    const only = branches.length > 1 ? { anyOf: branches } : (branches[0] ?? {});
    const listsNull = this.profile === "openai" || this.profile === "codex";
    const isNullSaid = isNullable && others.length > 0 && !listsNull && (isRequired || this.profile !== "gemini");
    const schema = described({ ...only, default: fallback }, [
      description,
      branches.length === 1 && branches[0]!.description,
      isNullSaid && "May be null.",
    ]);
    if (!isNullable) return schema;
    return listsNull ? orNull(schema) : this.profile === "gemini" ? nullable(schema) : schema;
  }

  #branch(shape: Shape, type: string | undefined): JsonObject {
    const schema: JsonObject = { type };
    const notes: string[] = [];
    const state = (keyword: string, value: unknown, isAccepted: boolean): void => {
      const types = KEYWORD_TYPES.find(([pattern]) => pattern.test(keyword))?.[1];
      if (value === undefined || (types && type && !types.includes(type))) return;
      if (isAccepted) schema[keyword] = value;
      else
        notes.push(
          `${keyword === "enum" ? "One of" : keyword}: ${typeof value === "string" ? value : JSON.stringify(value)}.`,
        );
    };
    const isGemini = this.profile === "gemini";
    const [format, pattern] = [shape.keyword("format"), shape.keyword("pattern")];
    state(
      "enum",
      shape.values?.filter((value) => type === undefined || hasType(value, type)),
      !isGemini || type === "string",
    );
    for (const keyword of BASIC_LIMITS) state(keyword, shape.keyword(keyword), true);
    for (const keyword of FINER_LIMITS) state(keyword, shape.keyword(keyword), !isGemini);
    state("format", format, (FORMATS[this.profile] ?? FORMATS.gemini!).test(String(format)));
    state("pattern", pattern, this.profile === "codex" || !UNPORTABLE_PATTERN.test(String(pattern)));
    if (!isGemini) state("x-mcp-header", shape.keyword("x-mcp-header"), true);
    if (type === "array" || type === "object") Object.assign(schema, this.#inside(shape, type, notes));
    return described(schema, notes);
  }

  #inside(shape: Shape, type: string, notes: string[]): JsonObject {
    const identity = shape.nodes.at(-1)?.properties ?? shape.nodes.find((node) => node.properties ?? node.items);
    const levels = Number(type === "object");
    const isTooDeep = this.#depth + levels > this.maxDepth;
    this.isCut ||= isTooDeep;
    if (
      isTooDeep ||
      ++this.#parts > MAX_PARTS ||
      this.#open.filter((each) => each === identity).length >= MAX_RECURRENCES + Number(!identity) * 8
    ) {
      notes.push("Its parts are not spelled out at this depth.");
      return type === "array" ? { items: {} } : {};
    }
    this.#open.push(identity);
    this.#depth += levels;
    try {
      if (type === "array") return { items: this.#items(shape, notes) };
      const allowed = [...shape.fields].filter(([, slot]) => slot.shapes.length > 0);
      const required = allowed.map(([name]) => name).filter((name) => shape.required.has(name));
      const properties = Object.fromEntries(
        allowed.map(([name, slot]) => [name, this.#field([slot], required.includes(name))]),
      );
      return { properties: allowed.length > 0 ? properties : undefined, ...this.#closing([shape], required) };
    } finally {
      this.#open.pop();
      this.#depth -= levels;
    }
  }

  #items(shape: Shape, notes: string[]): JsonObject {
    const tuple = shape.keyword("prefixItems") ?? shape.keyword("items");
    const count = Array.isArray(tuple) ? tuple.length : 0;
    const rest = shape.element(count);
    const slots = [
      ...Array.from({ length: count }, (_, index) => shape.element(index)),
      ...(count > 0 && rest === Slot.ANY ? [] : [rest]),
    ];
    const typeIn = ({ shapes }: Slot): string =>
      [...new Set(shapes.flatMap(typesOf))].map((type) => type ?? "any").join(" or ");
    if (count > 0) notes.push(`In order: ${slots.slice(0, count).map(typeIn).join(", ")}.`);
    return this.#union(slots.flatMap((slot) => slot.shapes));
  }

  #closing(shapes: readonly Shape[], required: readonly string[]): JsonObject {
    const [only, ...others] = shapes.map(
      (shape) => shape.keyword("additionalProperties") ?? shape.keyword("unevaluatedProperties"),
    );
    const isPatterned = shapes.some((shape) => shape.keyword("patternProperties"));
    const closing: JsonObject = { required: required.length > 0 ? required : undefined };
    if (this.profile === "gemini" || isPatterned) return closing;
    if (only === false && others.every((each) => each === false)) closing.additionalProperties = false;
    else if (isObject(only) && others.length === 0)
      closing.additionalProperties = this.#union(shapes[0]!.field("\0").shapes);
    return closing;
  }
}

function typesOf(shape: Shape): (string | undefined)[] {
  const ofValues = shape.values && [...new Set(shape.values.map(jsonType))];
  if (shape.types) return shape.types.filter((type) => shape.values?.some((value) => hasType(value, type)) ?? true);
  return ofValues ?? [shape.fields.size > 0 ? "object" : shape.keyword("items") ? "array" : undefined];
}

function hasType(value: unknown, type: string): boolean {
  return type === "integer" ? Number.isInteger(value) : jsonType(value) === type;
}

/** Branches that are the same, or that differ only in their choices, become one. */
function mergeChoices(branches: readonly JsonObject[]): JsonObject[] {
  const merged: JsonObject[] = [];
  for (const branch of branches) {
    const twin = merged.find((each) => jsonEqual({ ...each, enum: !each.enum }, { ...branch, enum: !branch.enum }));
    if (!twin) merged.push(branch);
    else if (twin.enum) twin.enum = [...new Set([...(twin.enum as unknown[]), ...(branch.enum as unknown[])])];
  }
  return merged;
}

function orNull(schema: JsonObject): JsonObject {
  const { type, anyOf, enum: values } = schema as { type?: string | string[]; anyOf?: JsonObject[]; enum?: unknown[] };
  if (anyOf)
    return anyOf.some((each) => each.type === "null") ? schema : { ...schema, anyOf: [...anyOf, { type: "null" }] };
  return typeof type !== "string" || type === "null"
    ? schema
    : { ...schema, type: [type, "null"], enum: values && [...values, null] };
}

/** Gemini CLI checks a call against what was published, so it would refuse a null that only the description allows. */
function nullable(schema: JsonObject): JsonObject {
  const { enum: values, ...rest } = schema;
  if (Array.isArray(schema.anyOf)) return { ...schema, anyOf: (schema.anyOf as JsonObject[]).map(nullable) };
  if (schema.type === undefined || schema.type === "null") return schema;
  // Its enums hold only strings.
  return described({ ...rest, nullable: true }, [schema.description, values && `One of: ${JSON.stringify(values)}.`]);
}

function withOnlyValue(name: string, { shapes }: Slot): string {
  const values = shapes.flatMap((shape) => shape.values ?? [undefined, undefined]);
  return values.length === 1 ? `${name} = ${JSON.stringify(values[0])}` : name;
}
