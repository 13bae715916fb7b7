import path from "node:path";
import { isInside, isObject } from "toolwright/internal/compiler";
import { type Diagnostics, startOf } from "./diagnostics.js";
import type { SpecDocument } from "./format.js";
import { findPart, type IncludeTarget, resolveInclude, SPEC_EXTENSION } from "./includes.js";
import type { Located } from "./located.js";
import { FileProblem, isFolder, listFiles, readSource, shownPath } from "./source-file.js";
import { checkStructure } from "./structure.js";
import { readYaml } from "./yaml.js";

/** The project's own specs, or those of one include. Each has its own named schemas. */
export interface SpecPackage extends IncludeTarget {
  /** The include as it was first written. The project itself has none. */
  includedAs?: string;
  documents: Located<SpecDocument>[];
}

export interface LoadedSpecs {
  /** The project's own comes first. */
  packages: SpecPackage[];
  /** False if a file or an include could not be read, so that names which seem unknown may be defined there. */
  isComplete: boolean;
}

export function loadSpecs(projectDir: string, diagnostics: Diagnostics): LoadedSpecs {
  return new Loader(projectDir, diagnostics).load();
}

class Loader {
  readonly #packages = new Map<string, SpecPackage>();
  readonly #read = new Map<string, Located<SpecDocument>[]>();
  readonly #added = new Set<string>();
  #isComplete = true;

  constructor(
    private readonly projectDir: string,
    private readonly diagnostics: Diagnostics,
  ) {}

  load(): LoadedSpecs {
    const specs = path.join(this.projectDir, "specs");
    if (isFolder(specs)) this.#add({ root: this.projectDir, specs }, undefined);
    else
      this.diagnostics.error(
        startOf("specs"),
        "missing-file",
        `${this.projectDir} has no specs folder. "toolwright init" makes one.`,
      );
    const packages = [...this.#packages.values()];
    // An included folder may lie under specs/, and its files then belong to the include alone.
    for (const outer of packages) {
      const nested = packages.filter((inner) => inner !== outer && isInside(outer.specs, inner.specs));
      outer.documents = outer.documents.filter(
        ({ origin }) => !nested.some(({ root }) => root !== outer.root && isInside(root, origin.file.path)),
      );
    }
    return { packages, isComplete: this.#isComplete };
  }

  #add(target: IncludeTarget, includedAs: string | undefined): void {
    const { specs, part } = target;
    const owner = this.#packages.get(specs) ?? { ...target, includedAs, documents: [] };
    this.#packages.set(specs, owner);
    const start = part === undefined ? specs : findPart(specs, part)!;
    const files = (isFolder(start) ? listFiles(start) : [start]).filter((file) => SPEC_EXTENSION.test(file));
    const fresh = files.filter((file) => !this.#added.has(`${specs}\0${file}`));
    for (const file of fresh) this.#added.add(`${specs}\0${file}`);
    const documents = fresh.flatMap((file) => this.#documentsOf(file));
    owner.documents.push(...documents);

    for (const include of documents.flatMap((document) => document.get("include")?.items() ?? [])) {
      const included = resolveInclude(include, this.diagnostics);
      if (included)
        this.#add(included, included.part ? include.value.slice(0, -included.part.length - 1) : include.value);
      else this.#isComplete = false;
    }
    if (part === undefined) return;
    // What the parts of a package share is in its server file.
    if (part !== "server" && findPart(specs, "server")) this.#add({ ...target, part: "server" }, includedAs);
    const required = documents
      .flatMap(({ value }) => Object.values(value.groups ?? {}))
      .flatMap((group) => group.requires ?? []);
    for (const name of required) if (findPart(specs, name)) this.#add({ ...target, part: name }, includedAs);
  }

  #documentsOf(file: string): Located<SpecDocument>[] {
    if (!this.#read.has(file)) {
      const documents = this.#parse(file);
      this.#isComplete &&= documents !== undefined;
      for (const document of documents ?? []) checkStructure(document, this.diagnostics);
      this.#read.set(
        file,
        (documents ?? []).filter((document): document is Located<SpecDocument> => isObject(document.value)),
      );
    }
    return this.#read.get(file)!;
  }

  #parse(file: string): Located[] | undefined {
    try {
      return readYaml(readSource(this.projectDir, file), this.diagnostics);
    } catch (error) {
      if (!(error instanceof FileProblem)) throw error;
      this.diagnostics.error(startOf(shownPath(this.projectDir, file)), error.code, `This file ${error.message}`);
      return undefined;
    }
  }
}
