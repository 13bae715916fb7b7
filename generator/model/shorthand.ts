// The spec's types, as JSON Schema.
import {
  ALIASES_KEYWORD,
  didYouMean,
  errorMessage,
  getOwn,
  isObject,
  type JsonObject,
  PATH_KEYWORD,
  preview,
  type Schema,
  type SchemaObject,
} from "toolwright/internal/compiler";
import type { Located } from "../spec/located.js";
import { referenceTo } from "./definitions.js";
import { checkFieldNames, checkKeywords, checkPatterns } from "./keyword-checks.js";
import { merge } from "./merge.js";
import type { Scope } from "./scope.js";
import { MAX_DEPTH } from "./sizes.js";
import { NESTING } from "./subschemas.js";
import { parseType, type TypeExpression } from "./type-expression.js";

/** Like the mark of a path, it is for the server alone. */
export const ALLOW_DASH_KEYWORD = "x-toolwright-allow-dash";
export const BUILT_IN_TYPES = ["string", "integer", "number", "boolean", "object", "array", "null", "any"];
const OTHER_LANGUAGES = new Map(
  Object.entries({
    int: "integer",
    float: "number",
    double: "number",
    str: "string",
    text: "string",
    bool: "boolean",
    list: "string[]",
    dict: "object",
    unknown: "any",
    path: "{ type: string, path: read }",
    date: "{ type: string, format: date }",
    url: "{ type: string, format: uri }",
  }),
);
/** Where `true` is usual. Anywhere else some hosts refuse it, and `{}` means the same. */
const TAKES_TRUE = new Set(["additionalProperties", "unevaluatedProperties", "unevaluatedItems"]);

/** The steps to a field's `aliases`. */
const ALIASED = /^(tools\0[^\0]+\0input(\0fields)?|schemas\0[^\0]+\0(fields|properties))\0[^\0]+\0aliases$/;

export class TypeReader {
  /** `withoutPaths` names a place where a `path` would guard nothing. */
  constructor(
    private readonly scope: Scope,
    private readonly withoutPaths?: string,
  ) {}

  /** `ownKeys` are keys of the mapping that belong to the caller. */
  type(node: Located, ownKeys: readonly string[] = []): SchemaObject {
    const { value } = node;
    if (value === null) return { type: "null" };
    if (typeof value === "string") return this.#expression(node, value);
    if (Array.isArray(value)) return union(node.items().map((item) => this.type(item)));
    if (isObject(value)) return this.#mapping(node, value, ownKeys);
    return value === false ? { not: {} } : {};
  }

  fields(node: Located): SchemaObject {
    return { type: "object", ...this.#members(node) };
  }

  #members(node: Located): SchemaObject {
    const places = new Map<string, Located>();
    const properties: JsonObject = {};
    const required: string[] = [];
    for (const [key, at] of node.entries()) {
      const name = key.replace(/\?$/, "");
      const first = places.get(name);
      if (first) this.scope.build.diagnostics.duplicate(at.key, first.key, `The field "${name}"`);
      else if (checkFieldNames(this.scope.build, name, at)) {
        places.set(name, at);
        properties[name] = this.type(at);
        if (name === key && !this.hasDefault(at.value)) required.push(name);
      }
    }
    return required.length > 0 ? { properties, required } : { properties };
  }

  /** Also if the default is that of a named schema. */
  hasDefault(type: unknown, seen: readonly unknown[] = []): boolean {
    if (isObject(type)) return "default" in type || this.hasDefault(type.type, seen);
    const named =
      typeof type === "string" && seen.length < MAX_DEPTH && !seen.includes(type)
        ? this.scope.schemas.get(type.trim())
        : undefined;
    return named !== undefined && this.hasDefault(named.at.value, [...seen, type]);
  }

  #expression(node: Located, text: string): SchemaObject {
    if (BUILT_IN_TYPES.includes(text)) return this.#named(node, text);
    const build = (type: TypeExpression): SchemaObject => {
      if ("name" in type) return this.#named(node, type.name);
      return "items" in type ? { type: "array", items: build(type.items) } : union(type.alternatives.map(build));
    };
    try {
      return build(parseType(text));
    } catch (error) {
      const optional = text.endsWith("?") ? 'To make a field optional, end its name with "?".' : undefined;
      const choices = /["']/.test(text) ? "Write choices as { enum: [a, b] }." : undefined;
      const advice = optional ?? choices ?? "A type is a name, T[] or A | B.";
      this.scope.build.diagnostics.error(
        node,
        "bad-type",
        `${preview(text)} is not a type: ${errorMessage(error)}. ${advice}`,
      );
      return {};
    }
  }

  #named(node: Located, name: string): SchemaObject {
    if (name === "any") return {};
    if (name === "array" && node.step !== "type") return { type: name, items: {} };
    if (BUILT_IN_TYPES.includes(name)) return { type: name };
    const { schemas, build } = this.scope;
    const definition = schemas.get(name);
    if (definition) return { $ref: referenceTo(definition) };
    const usual = OTHER_LANGUAGES.get(name);
    const advice = usual ? ` Did you mean "${usual}"?` : didYouMean(name, [...BUILT_IN_TYPES, ...schemas.keys()]);
    const fallback = ` Use ${BUILT_IN_TYPES.filter((type) => type !== "array").join(", ")}, or a name from "schemas".`;
    build.unknownName(node, "unknown-type", `"${name}" is not a type.${advice || fallback}`);
    return {};
  }

  #mapping(node: Located, written: JsonObject, ownKeys: readonly string[]): SchemaObject {
    const { build } = this.scope;
    const own: JsonObject = {};
    const bases: SchemaObject[] = [];
    for (const keyword of Object.keys(written)) {
      const member = node.at(keyword);
      if (keyword === "type") bases.unshift(this.type(member));
      else if (keyword === "$ref") bases.push(this.#reference(member));
      else if (keyword === "path") own[PATH_KEYWORD] = member.value;
      else if (keyword === "allowDash") own[ALLOW_DASH_KEYWORD] = member.value;
      else if (keyword === "aliases") own[ALIASES_KEYWORD] = this.#aliases(member);
      else if (keyword === "fields") Object.assign(own, this.#members(member));
      else if (NESTING.has(keyword)) own[keyword] = this.#nested(member, keyword);
      else if (!ownKeys.includes(keyword)) own[keyword] = member.value;
    }
    for (const keyword of "fields" in written ? ["properties", "required"].filter((each) => each in written) : []) {
      build.diagnostics.error(
        node.at(keyword).key,
        "clashing-keys",
        `"fields" stands for "properties" and "required". Use one or the other.`,
      );
    }
    if ("path" in written && this.withoutPaths) {
      build.diagnostics.error(
        node.at("path").key,
        "bad-path",
        `"path" guards arguments, and has no effect in ${this.withoutPaths}.`,
      );
    }
    checkPatterns(build, node, own);
    const inferred = bases.length === 0 && inferType(own);
    const schema = [...(inferred ? [{ type: inferred }] : bases), own].reduce(merge);
    // An array with no `items` stops some hosts.
    const complete =
      schema.type === "array" && !("items" in schema) && !("allOf" in schema) && !("unevaluatedItems" in schema)
        ? { ...schema, items: {} }
        : schema;
    build.laterChecks.push(() => checkKeywords(build, node, complete));
    return complete;
  }

  #aliases(list: Located): string[] {
    const { build } = this.scope;
    if (!ALIASED.test(list.steps.join("\0"))) {
      const message = `"aliases" has no effect here. It goes on a field of a tool's input, or of a named schema that is one.`;
      build.diagnostics.error(list.key, "bad-type", message);
    }
    const names = list.items() as Located<string>[];
    return names.filter((name) => checkFieldNames(build, name.value, name)).map(({ value }) => value);
  }

  #nested(node: Located, keyword: string): unknown {
    const one = (member: Located): Schema =>
      member.value === false || (member.value === true && TAKES_TRUE.has(keyword)) ? member.value : this.type(member);
    const nesting = NESTING.get(keyword);
    if (nesting === "one") return one(node);
    if (nesting === "list") return node.items().map(one);
    const named = node.entries().filter(([name, member]) => checkFieldNames(this.scope.build, name, member));
    return Object.fromEntries(named.map(([name, member]) => [name, one(member)]));
  }

  #reference(node: Located): SchemaObject {
    const name = /^(?:#\/(?:schemas|\$defs)\/)?([\w.-]+)$/.exec(String(node.value))?.[1];
    if (name !== undefined) return this.#named(node, name);
    const message = `${preview(node.value)} is not a name from "schemas". A $ref reaches no other file and no network.`;
    this.scope.build.diagnostics.error(node, "bad-ref", message);
    return {};
  }
}

function union(alternatives: SchemaObject[]): SchemaObject {
  return alternatives.length === 1 ? alternatives[0]! : { anyOf: alternatives };
}

/** Several hosts refuse a schema with no type. */
function inferType(own: JsonObject): string | undefined {
  if ("properties" in own) return "object";
  if ("items" in own || "prefixItems" in own) return "array";
  const values = ("const" in own ? [own.const] : getOwn(own, "enum")) as unknown[] | undefined;
  if (!values)
    return PATH_KEYWORD in own && !("anyOf" in own || "oneOf" in own || "allOf" in own) ? "string" : undefined;
  if (values.every(Number.isInteger)) return "integer";
  return ["string", "number", "boolean"].find((type) => values.every((value) => typeof value === type));
}
