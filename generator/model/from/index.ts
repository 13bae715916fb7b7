// A named schema's `from`: a type or a value of the author's code, or a JSON Schema file.
import fs from "node:fs";
import path from "node:path";
import { isObject, type JsonObject, type SchemaObject, toPosix } from "toolwright/internal/compiler";
import { contentHash } from "../../shared/files.js";
import { noteInput } from "../../shared/inputs.js";
import { Located } from "../../spec/located.js";
import { FileProblem, readBytes, readSource, shownPath } from "../../spec/source-file.js";
import { checkStructure } from "../../spec/structure.js";
import { readYaml } from "../../spec/yaml.js";
import type { Definition } from "../definitions.js";
import { PlainSchemaReader } from "../plain-schema.js";
import type { Scope } from "../scope.js";
import { type Derived, NotDerived } from "./derived.js";
import { ExportedTypes } from "./exported.js";
import { schemaOfValue } from "./value.js";

interface Kept {
  schema: JsonObject;
  /** By their paths from the project. */
  hashes: [file: string, hash: string][];
}

export function isFrom({ at }: Definition): boolean {
  return isObject(at.value) && ("from" in at.value || at.at("from").isBroken);
}

export class FromReader {
  readonly #types = new Map<string, ExportedTypes>();
  readonly #documents = new Map<string, Located | undefined>();
  readonly #hashes = new Map<string, string>();
  readonly #started = Date.now();

  constructor(private readonly scope: Scope) {}

  read(definition: Definition): SchemaObject {
    const { build } = this.scope;
    const written = definition.at.at("from") as Located<string>;
    if (written.isBroken) return {};
    const [, name = "", fragment] = /^([^#]*)(?:#(.*))?$/s.exec(written.value)!;
    const file = written.resolve(name);
    const isCode = /\.[cm]?[jt]sx?$/.test(file);
    if (!isCode && !/\.(json|ya?ml)$/i.test(file)) {
      const message = '"from" takes file.ts#Name, or a JSON Schema in a .json or .yaml file.';
      build.diagnostics.error(written, "bad-value", message);
      return {};
    }
    const root = isCode ? this.#fromCode(written, file, fragment || "default") : this.#document(file, written);
    if (!root) return {};
    const reader = new PlainSchemaReader(build, root, undefined, definition.identifier);
    const schema = isCode
      ? reader.readAs(definition)
      : reader.readAs(definition, { at: written, fragment, open: (other, at) => this.#document(other, at) });
    const description = definition.at.at("description").value;
    return description === undefined ? schema : { ...schema, description };
  }

  #document(file: string, reference: Located): Located | undefined {
    const { projectDir, diagnostics, cache } = this.scope.build;
    if (this.#documents.has(file)) return this.#documents.get(file);
    const documents = this.#orReport(reference, file, () => readYaml(readSource(projectDir, file), diagnostics, cache));
    const root = documents?.length === 1 && isObject(documents[0]!.value) ? documents[0] : undefined;
    if (documents && !root)
      diagnostics.error(reference, "bad-file", `${shownPath(projectDir, file)} does not hold one schema.`);
    if (root) checkStructure(root, diagnostics, "jsonSchema");
    if (root) this.#documents.set(file, root);
    else reference.markBroken();
    return root;
  }

  /** What is wrong with the schema that comes out is reported at the `from`. */
  #fromCode(written: Located, file: string, name: string): Located | undefined {
    const { diagnostics } = this.scope.build;
    const schema = this.#orReport(written, file, () => this.#derive(file, name));
    if (!schema) return undefined;
    const root = new Located(schema, { file: written.origin.file, broken: new Set(), find: () => written.place });
    checkStructure(root, diagnostics, "jsonSchema");
    return root;
  }

  /** TypeScript is loaded, and code is run, only if a file that bears on the schema has changed. */
  #derive(file: string, name: string): JsonObject {
    const { projectDir, cache } = this.scope.build;
    readBytes(file);
    const key = contentHash(`from ${shownPath(projectDir, file)}#${name}`);
    const earlier = cache?.get(key) as string | undefined;
    const kept = earlier === undefined ? undefined : (JSON.parse(earlier) as Kept);
    // All are hashed before any is read, so that an edit in between is seen by the next run.
    const changed = kept?.hashes.filter(([each, hash]) => this.#hashOf(path.resolve(projectDir, each)) !== hash);
    if (kept && changed?.length === 0) {
      return kept.schema;
    }
    const { schema, files } = this.#make(file, name);
    const followed = [...new Set([...files.map(orItsManifest), path.join(projectDir, "tsconfig.json")])];
    const hashes = followed.toSorted().map((each) => [shownPath(projectDir, each), this.#hashOf(each)]);
    const isSettled = (each: string): boolean =>
      (fs.statSync(each, { throwIfNoEntry: false })?.ctimeMs ?? 0) < this.#started;
    if (followed.every(isSettled)) cache?.keep(key, JSON.stringify({ schema, hashes }));
    return schema;
  }

  #make(file: string, name: string): Derived {
    const { build, specs } = this.scope;
    if (/tsx?$/.test(file) && !this.#types.has(file)) this.#types.set(file, new ExportedTypes(build.projectDir, file));
    const types = this.#types.get(file);
    const ofType = types?.schemaOf(name);
    if (ofType) return ofType;
    const external = specs.documents.flatMap(({ value }) => value.server?.external ?? []);
    const { schema, files } = schemaOfValue(build.projectDir, file, name, external);
    return { schema, files: [...files, ...(types?.files ?? [])] };
  }

  #hashOf(file: string): string {
    noteInput(file);
    if (!this.#hashes.has(file))
      this.#hashes.set(file, fs.existsSync(file) ? contentHash(fs.readFileSync(file, "utf8")) : "");
    return this.#hashes.get(file)!;
  }

  #orReport<T>(at: Located, file: string, work: () => T): T | undefined {
    const { projectDir, diagnostics } = this.scope.build;
    try {
      return work();
    } catch (error) {
      if (error instanceof FileProblem)
        diagnostics.error(at, error.code, `${shownPath(projectDir, file)} ${error.message}`);
      else if (!(error instanceof NotDerived)) throw error;
      else if (!error.place) diagnostics.error(at, error.code, error.message);
      else
        diagnostics.error(error.place, error.code, error.message, {
          at,
          message: "The spec takes a schema from it here.",
        });
      at.markBroken();
      return undefined;
    }
  }
}

/** An installed package changes with its version, and may have thousands of files. */
function orItsManifest(file: string): string {
  const folder = /^.*\/node_modules\/(@[^/]+\/)?[^/]+\//.exec(toPosix(file))?.[0];
  return folder ? path.resolve(folder, "package.json") : file;
}
