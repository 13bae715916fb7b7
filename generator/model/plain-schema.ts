// Plain JSON Schema, in 2020-12 or draft-07, as a declared schema: 2020-12 whose references point at definitions.
import url from "node:url";
import {
  didYouMean,
  isObject,
  type JsonObject,
  pointerSegments,
  preview,
  type Schema,
  type SchemaObject,
} from "toolwright/internal/compiler";
import type { Located } from "../spec/located.js";
import { checkStructure, keysOf } from "../spec/structure.js";
import { type Definition, referenceTo } from "./definitions.js";
import { pascalCase } from "./identifiers.js";
import { checkFieldNames, checkPatterns, defaultFault, unknownFormat } from "./keyword-checks.js";
import type { Build } from "./scope.js";
import { NESTING } from "./subschemas.js";
import { checkedForm } from "./validation.js";

const KEYWORDS = new Set(keysOf("jsonSchema"));
export const JSON_TYPES = ["string", "integer", "number", "boolean", "object", "array", "null"];
const DIALECTS = /^https?:\/\/json-schema\.org\/(draft-0[67]|draft\/(2019-09|2020-12))\/schema#?$/;
const LOCATING = new Set(["$schema", "$id", "$anchor", "$dynamicAnchor", "$defs", "definitions"]);
const NO_BASE = "schema://root/";

/** For a schema that is a file, and may refer to others. */
export interface SchemaFiles {
  /** What names the first file. */
  at: Located;
  /** Picks a part of it. */
  fragment?: string;
  /** It reports at `reference` what keeps it from giving the file's schema. */
  open(file: string, reference: Located): Located | undefined;
}

export class PlainSchemaReader {
  readonly #byUri = new Map<string, Located>();
  readonly #bases = new Map<unknown, string>();
  readonly #definitions = new Map<unknown, Definition>();
  readonly #named = new Map<unknown, Definition>();
  #files: SchemaFiles | undefined;

  /** `owner` is the identifier of the entry, and `stem` starts the names of the schema's own types. */
  constructor(
    private readonly build: Build,
    private readonly root: Located,
    private readonly owner: string | undefined,
    private readonly stem: string,
  ) {}

  read(): SchemaObject {
    this.#add(this.root, NO_BASE);
    return this.#readFrom(this.root);
  }

  /** Reads the schema of a named one, which a reference to its root then means. */
  readAs(named: Definition, files?: SchemaFiles): SchemaObject {
    this.#files = files;
    const base = files ? url.pathToFileURL(this.root.origin.file.path).href : NO_BASE;
    this.#add(this.root, base);
    const start = files?.fragment ? this.#find(`#${files.fragment}`, this.#bases.get(this.root.value)!) : this.root;
    if (start && isObject(start.value)) return this.#readFrom(this.#indexed(start, base), named);
    this.build.diagnostics.error(
      files!.at,
      "bad-ref",
      `${preview(`#${files!.fragment}`)} points at no schema in that file.`,
    );
    return {};
  }

  #add(document: Located, base: string): void {
    const dialect = document.at("$schema");
    if (typeof dialect.value === "string" && !DIALECTS.test(dialect.value)) {
      this.build.diagnostics.error(
        dialect,
        "bad-value",
        `The dialect ${preview(dialect.value)} is not supported. Use 2020-12 or draft-07.`,
      );
    }
    this.#byUri.set(base, document);
    this.#index(document, base);
  }

  #readFrom(start: Located, named?: Definition): SchemaObject {
    const { diagnostics, definitions } = this.build;
    if (named) this.#named.set(start.value, named);
    const declared = asObject(this.#convert(start));
    // The list grows while it is read. Following each reference at once could exhaust the stack.
    for (const definition of this.#definitions.values()) definition.schema = asObject(this.#convert(definition.at));
    this.build.sizes.limit(this.#definitions.values());
    for (const definition of [...this.#definitions.values()].filter((each) => definitions.isCircular(each))) {
      diagnostics.error(definition.at, "bad-ref", "This schema refers to itself with no field or item in between.");
      definition.schema = {};
    }
    return this.build.sizes.passes(declared, this.root) ? declared : {};
  }

  #index(node: Located, outerBase: string): void {
    const schema = node.value;
    if (!isObject(schema)) return;
    const id =
      typeof schema.$id === "string" && URL.canParse(schema.$id, outerBase)
        ? new URL(schema.$id, outerBase).href
        : undefined;
    const base = id?.split("#")[0] ?? outerBase;
    this.#bases.set(schema, base);
    if (id) this.#byUri.set(id.replace(/#$/, ""), node);
    for (const anchor of [schema.$anchor, schema.$dynamicAnchor])
      if (typeof anchor === "string") this.#byUri.set(`${base}#${anchor}`, node);
    // YAML reads an unquoted null as no text.
    if ("type" in schema) schema.type = Array.isArray(schema.type) ? schema.type.map(String) : String(schema.type);
    for (const keyword of Object.keys(schema))
      for (const member of membersOf(node.at(keyword))) this.#index(member, base);
  }

  #convert(node: Located): Schema {
    const written = node.value;
    if (!isObject(written)) return written !== false;
    const { build } = this;
    const schema: JsonObject = {};
    for (const keyword of Object.keys(written)) {
      const member = node.at(keyword);
      if (!KEYWORDS.has(keyword)) this.#warnOfUnknown(member, keyword);
      else if (keyword === "$ref" || keyword === "$dynamicRef") this.#refer(member, written, schema);
      else if (keyword === "dependencies") this.#convertDependencies(member, schema);
      else if (keyword === "additionalItems")
        Object.assign(schema, Array.isArray(written.items) && { items: this.#convert(member) });
      else if (!LOCATING.has(keyword)) {
        const isTuple = keyword === "items" && Array.isArray(member.value);
        schema[isTuple ? "prefixItems" : keyword] = this.#convertMember(member, keyword);
      }
    }
    for (const type of ([schema.type ?? []].flat() as string[]).filter((each) => !JSON_TYPES.includes(each))) {
      build.diagnostics.error(
        node.at("type"),
        "unknown-type",
        `${preview(type)} is not a JSON Schema type.${didYouMean(type, JSON_TYPES)}`,
      );
      delete schema.type;
    }
    checkPatterns(build, node, schema);
    const formatFault = unknownFormat(schema.format);
    if (formatFault) build.diagnostics.warn(node.at("format"), "unknown-format", formatFault);
    if (Array.isArray(schema.enum) && schema.enum.length === 0) return false;
    if ("default" in schema) build.laterChecks.push(() => this.#checkDefault(node, schema));
    return schema;
  }

  #convertMember(member: Located, keyword: string): unknown {
    const nesting = NESTING.get(keyword);
    if (!nesting) return member.value;
    if (Array.isArray(member.value)) return member.items().map((item) => this.#convert(item));
    if (nesting === "one") return this.#convert(member);
    const named = member.entries().filter(([name, inner]) => checkFieldNames(this.build, name, inner));
    return Object.fromEntries(named.map(([name, inner]) => [name, this.#convert(inner)]));
  }

  #convertDependencies(dependencies: Located, schema: JsonObject): void {
    for (const [name, needed] of dependencies.entries()) {
      const isList = Array.isArray(needed.value);
      const keyword = isList ? "dependentRequired" : "dependentSchemas";
      schema[keyword] = {
        ...(schema[keyword] as JsonObject | undefined),
        [name]: isList ? needed.value : this.#convert(needed),
      };
    }
  }

  #refer(reference: Located, holder: JsonObject, schema: JsonObject): void {
    const { build } = this;
    const base = this.#bases.get(holder) ?? NO_BASE;
    const target = this.#find(String(reference.value), base) ?? this.#findInFile(reference);
    if (!target && reference.isBroken) return;
    if (!target || !(isObject(target.value) || typeof target.value === "boolean")) {
      const message = `${preview(reference.value)} points at no schema${this.#files ? ". A $ref reaches other files by a relative path," : " in this one. A $ref reaches no other file"} and no network.`;
      return build.diagnostics.error(reference, "bad-ref", message);
    }
    let definition = this.#named.get(target.value) ?? this.#definitions.get(target.value);
    if (!definition) {
      const fileName = (): string => target.origin.file.name.replace(/^.*\/|\.[^/]*$/g, "");
      const name =
        target === this.root
          ? "Root"
          : pascalCase(target.step === "" && this.#files ? fileName() : String(target.step));
      const identifier = build.identifiers.claim(this.stem + name, ["", "WithDefaults"]);
      definition = build.definitions.add(identifier, { identifier, owner: this.owner, at: target });
      this.#definitions.set(target.value, definition);
      this.#indexed(target, this.#files ? url.pathToFileURL(target.origin.file.path).href : base);
    }
    schema.$ref = referenceTo(definition);
  }

  /** A target under an unknown keyword has not been looked at yet. */
  #indexed(target: Located, base: string): Located {
    if (this.#bases.has(target.value)) return target;
    checkStructure(target, this.build.diagnostics, "jsonSchema");
    this.#index(target, base);
    return target;
  }

  /** The path counts from the file that holds it, even if an `$id` says that this lies on the web. */
  #findInFile(reference: Located): Located | undefined {
    const [, name = "", fragment = ""] = /^([^#]*)(#.*)?$/s.exec(String(reference.value))!;
    if (!this.#files || name === "" || /^([a-z][a-z\d+.-]*:|[/\\]{2})|%(?![\da-f]{2})|%2f|%5c/i.test(name))
      return undefined;
    const file = url.fileURLToPath(new URL(name, url.pathToFileURL(reference.origin.file.path)));
    const base = url.pathToFileURL(file).href;
    const document = this.#byUri.get(base) ?? this.#files.open(file, reference);
    if (document && !this.#byUri.has(base)) this.#add(document, base);
    return document && this.#find(fragment || "#", this.#bases.get(document.value)!);
  }

  #find(reference: string, base: string): Located | undefined {
    try {
      const uri = new URL(reference, base);
      const [document = ""] = uri.href.split("#");
      const fragment = decodeURIComponent(uri.hash.slice(1));
      if (fragment !== "" && !fragment.startsWith("/")) return this.#byUri.get(`${document}#${fragment}`);
      return this.#byUri.get(document)?.at(...pointerSegments(fragment));
    } catch {
      return undefined;
    }
  }

  #warnOfUnknown(member: Located, keyword: string): void {
    if (keyword.startsWith("x-")) return;
    const advice =
      keyword === "path" || keyword === "fields" ? ' It works under "input" alone.' : didYouMean(keyword, KEYWORDS);
    this.build.diagnostics.warn(
      member.key,
      "unknown-keyword",
      `${preview(keyword)} is not a JSON Schema keyword, and has no effect.${advice}`,
    );
  }

  /** The standard allows a default that fails its schema, but a handler must never get it. */
  #checkDefault(node: Located, schema: JsonObject): void {
    if (this.root.isBroken || this.build.sizes.hasRefused) return;
    const fault = defaultFault(this.build, checkedForm(this.build.definitions.attach(schema)), schema.default);
    if (!fault) return;
    this.build.diagnostics.warn(node.at("default"), "bad-default", `${fault} It is not filled in.`);
    delete schema.default;
  }
}

function membersOf(node: Located): Located[] {
  const keyword = String(node.step);
  const nesting = NESTING.get(keyword) ?? { definitions: "map", dependencies: "map", additionalItems: "one" }[keyword];
  if (typeof nesting !== "string") return [];
  if (Array.isArray(node.value)) return node.items();
  return nesting === "one" ? [node] : node.entries().map(([, member]) => member);
}

function asObject(schema: Schema): SchemaObject {
  return typeof schema === "object" ? schema : schema ? {} : { not: {} };
}
