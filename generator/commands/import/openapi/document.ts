// An API's description, over all of its files.
import path from "node:path";
import url from "node:url";
import { $RefParser, type FileInfo } from "@apidevtools/json-schema-ref-parser";
import { errorMessage, getOwn, isObject, type JsonObject, pointerSegments } from "toolwright/internal/compiler";
import { readSource } from "../../../spec/source-file.js";

/** Why one part of a description cannot be imported. The rest goes on. */
export class Inexpressible extends Error {}

export function unlessInexpressible<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof Inexpressible) return undefined;
    throw error;
  }
}

export interface Target {
  value: unknown;
  /** The steps to it: its file's name, then the pointer's. */
  steps: string[];
}

export class ApiDocument {
  readonly isSwagger: boolean;
  readonly version: string;
  /** Those of `components`, or Swagger's `definitions`. */
  readonly namedSchemas = new Map<string, Target>();
  /** The URL of the file that holds each reference, and each discriminator. */
  readonly #homes = new Map<object, string>();

  private constructor(
    readonly root: JsonObject,
    /** By URL: each file's data, or why it could not be read. */
    private readonly files: ReadonlyMap<string, unknown>,
  ) {
    this.isSwagger = root.swagger !== undefined;
    this.version = String(root.openapi ?? root.swagger);
    for (const [home, data] of files) {
      const parts = new Set([data]);
      for (const part of parts) {
        if (isObject(part) && typeof (part.$ref ?? part.propertyName) === "string") this.#homes.set(part, home);
        for (const member of Object.values(part ?? {})) if (typeof member === "object") parts.add(member);
      }
    }
    for (const [name, written] of Object.entries(objectOf(root.definitions ?? objectOf(root.components).schemas)))
      this.namedSchemas.set(name, { value: this.targetIfAny(written)?.value ?? written, steps: ["schemas", name] });
  }

  static async read(file: string): Promise<ApiDocument> {
    const files = await readFiles(path.resolve(file));
    const root = files.get(url.pathToFileURL(file).href);
    if (root instanceof Error) throw new Error(`${file} ${root.message}`);
    const version = isObject(root) ? (root.openapi ?? root.swagger) : undefined;
    if (typeof version !== "string" && typeof version !== "number")
      throw new Error(`${file} is no OpenAPI description: it has neither "openapi" nor "swagger" at its top.`);
    if (!/^(2(\.0)?$|3$|3\.[012](\.|$))/.test(String(version)))
      throw new Error(`${file} is of version ${version}. Swagger 2.0 and OpenAPI 3.0 to 3.2 can be read.`);
    return new ApiDocument(root as JsonObject, files);
  }

  /** Where a reference leads, in one step. */
  targetOf(node: unknown): Target | undefined {
    const home = isObject(node) ? this.#homes.get(node) : undefined;
    const reference = objectOf(node).$ref;
    return home === undefined || typeof reference !== "string" ? undefined : this.#resolve(reference, home);
  }

  targetIfAny(node: unknown): Target | undefined {
    return unlessInexpressible(() => this.targetOf(node));
  }

  /** What a discriminator's mapping names. */
  schemaAt(nameOrReference: string, discriminator: unknown): Target | undefined {
    const home = this.#homes.get(objectOf(discriminator));
    const byReference = (): Target | undefined => (home ? this.#resolve(nameOrReference, home) : undefined);
    return this.namedSchemas.get(nameOrReference) ?? unlessInexpressible(byReference);
  }

  #resolve(reference: string, home: string): Target {
    const refuse = (problem: string): never => {
      throw new Inexpressible(`The reference ${reference} ${problem}`);
    };
    const [, place = "", fragment = ""] = /^([^#]*)#?(.*)$/s.exec(reference)!;
    const address = URL.canParse(place, home) ? new URL(place, home) : undefined;
    if (address?.protocol !== "file:" || address.host !== new URL(home).host)
      return refuse("is not followed, since it leaves this machine. Save that file, and refer to the copy.");
    const file = url.fileURLToPath(address);
    const data = this.files.get(url.pathToFileURL(file).href);
    if (data instanceof Error) refuse(`names a file that ${data.message}`);
    if (fragment !== "" && !fragment.startsWith("/")) refuse("names an anchor. Only JSON Pointers are followed.");
    const steps = pointerSegments(decodeLeniently(fragment));
    return { value: steps.reduce(getOwn, data) ?? refuse("leads nowhere."), steps: [path.parse(file).name, ...steps] };
  }

  /** The object at the end of a chain of references, with the keys that stand beside them. */
  follow(node: unknown): JsonObject {
    const chain = [node];
    for (let target = this.targetOf(node); target; target = this.targetOf(target.value)) {
      if (chain.includes(target.value)) throw new Inexpressible("A reference leads back to itself.");
      chain.unshift(target.value);
    }
    if (chain.length === 1) return objectOf(node);
    const { $ref: _followed, ...merged } = Object.assign({}, ...chain.map(objectOf)) as JsonObject;
    return merged;
  }
}

async function readFiles(first: string): Promise<Map<string, unknown>> {
  const files = new Map<string, unknown>();
  const keyOf = (file: string): string => url.pathToFileURL(file).href;
  const read = ({ url: address }: FileInfo): string => {
    const file = address.startsWith("file:") ? url.fileURLToPath(address) : decodeLeniently(address);
    try {
      return readSource(".", file).text;
    } catch (error) {
      files.set(keyOf(file), error);
      return "null";
    }
  };
  const parser = new $RefParser();
  const options = {
    // A broken reference may lie in a part that is not imported.
    continueOnError: true,
    resolve: { http: false, file: { read } },
    parse: { yaml: { canParse: true }, text: false, binary: false },
  } as const;
  const failure = await parser.resolve(first, options).then(
    () => undefined,
    (error: unknown) => error,
  );
  for (const [file, data] of Object.entries(objectOf(parser.$refs.values("file")))) {
    const fault =
      data instanceof Error &&
      new Error(`is neither JSON nor YAML: ${data.message.replace(/^Error parsing .*?: /, "")}`);
    if (!files.has(keyOf(file))) files.set(keyOf(file), fault || data);
  }
  if (!files.has(keyOf(first))) files.set(keyOf(first), new Error(`cannot be read: ${errorMessage(failure)}`));
  return files;
}

function decodeLeniently(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

// Descriptions in the wild break their own schema in many small ways, so each part is read for what it holds.

export function objectOf(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function textOf(value: unknown): string | undefined {
  return typeof value === "string" || typeof value === "number" ? String(value).trim() || undefined : undefined;
}

export function isTrue(value: unknown): boolean {
  return value === true || value === "true";
}

export function numberOf(value: unknown): number | undefined {
  const number = Number(textOf(value));
  return Number.isFinite(number) ? number : undefined;
}
