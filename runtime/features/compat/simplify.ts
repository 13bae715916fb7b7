// `--compat`: schemas in a form that a host accepts. What it cannot say goes into the description.
import { isObject, type JsonObject, jsonEqual, setOwn } from "../../contract/json.js";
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

export function simplifyInput(schema: JsonObject, profile: Compat, repairsNull: boolean): JsonObject {
  return new Simplifier(profile, repairsNull).root(Slot.of(schema));
}

/** Clients check results against it, so it may only lose what cannot make one fail. No model is sent it. */
export function simplifyOutput({ $schema: _dialect, ...schema }: JsonObject): JsonObject {
  const modernise = (_key: string, node: unknown): unknown => {
    if (!isObject(node)) return node;
    const { items, additionalItems, properties } = node;
    for (const [name, member] of Object.entries(isObject(properties) ? properties : {}))
      if (member === true) setOwn(properties as JsonObject, name, {});
    return Array.isArray(items)
      ? { ...node, prefixItems: items, items: additionalItems, additionalItems: undefined }
      : node;
  };
  return JSON.parse(JSON.stringify(schema), modernise) as JsonObject;
}

class Simplifier {
  #parts = 0;
  readonly #open: unknown[] = [];

  constructor(
    private readonly profile: Compat,
    private readonly repairsNull: boolean,
  ) {}

  /** Hosts want one flat object, so alternatives are merged. */
  root({ shapes }: Slot): JsonObject {
    const names = new Set(shapes.flatMap((shape) => [...shape.fields.keys()]));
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
    const isNullSaid =
      isNullable && others.length > 0 && this.profile !== "openai" && (isRequired || this.profile === "portable");
    const schema = described({ ...only, default: fallback }, [
      description,
      branches.length === 1 && branches[0]!.description,
      isNullSaid && "May be null.",
    ]);
    return isNullable && this.profile === "openai" ? orNull(schema) : schema;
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
    state("pattern", pattern, !/\(\?<?[=!]/.test(String(pattern)));
    if (!isGemini) state("x-mcp-header", shape.keyword("x-mcp-header"), true);
    if (type === "array" || type === "object") Object.assign(schema, this.#inside(shape, type, notes));
    return described(schema, notes);
  }

  #inside(shape: Shape, type: string, notes: string[]): JsonObject {
    const identity = shape.nodes.at(-1)?.properties ?? shape.nodes.find((node) => node.properties ?? node.items);
    if (
      ++this.#parts > MAX_PARTS ||
      this.#open.filter((each) => each === identity).length >= MAX_RECURRENCES + Number(!identity) * 8
    ) {
      notes.push("Its parts are not spelled out at this depth.");
      return type === "array" ? { items: {} } : {};
    }
    this.#open.push(identity);
    try {
      if (type === "array") return { items: this.#items(shape) };
      const allowed = [...shape.fields].filter(([, slot]) => slot.shapes.length > 0);
      const required = allowed.map(([name]) => name).filter((name) => shape.required.has(name));
      const properties = Object.fromEntries(
        allowed.map(([name, slot]) => [name, this.#field([slot], required.includes(name))]),
      );
      return { properties: allowed.length > 0 ? properties : undefined, ...this.#closing([shape], required) };
    } finally {
      this.#open.pop();
    }
  }

  #items(shape: Shape): JsonObject {
    const tuple = shape.keyword("prefixItems") ?? shape.keyword("items");
    const count = Array.isArray(tuple) ? tuple.length : 0;
    const rest = shape.element(count);
    const slots = [
      ...Array.from({ length: count }, (_, index) => shape.element(index)),
      ...(count > 0 && rest === Slot.ANY ? [] : [rest]),
    ];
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

function withOnlyValue(name: string, { shapes }: Slot): string {
  const values = shapes.flatMap((shape) => shape.values ?? [undefined, undefined]);
  return values.length === 1 ? `${name} = ${JSON.stringify(values[0])}` : name;
}

function described(schema: JsonObject, sentences: readonly unknown[]): JsonObject {
  const description =
    sentences
      .filter((each) => typeof each === "string")
      .reduce((whole, each) => whole + (whole && (/[.!?:]\s*$/.test(whole) ? " " : ". ")) + each, "") || undefined;
  return Object.fromEntries(Object.entries({ ...schema, description }).filter(([, value]) => value !== undefined));
}
