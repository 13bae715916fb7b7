import path from "node:path";
import { didYouMean, isInside, isObject } from "toolwright/internal/compiler";
import type { Cache } from "../shared/cache.js";
import { type Diagnostics, startOf } from "./diagnostics.js";
import type { SpecDocument } from "./format.js";
import { findPart, type IncludeTarget, resolveInclude, SPEC_EXTENSION } from "./includes.js";
import type { Item, Located, Mapping } from "./located.js";
import { FileProblem, isFolder, listFiles, readSource, shownPath } from "./source-file.js";
import { readYaml } from "./yaml.js";

type IncludeSpec = Item<SpecDocument["include"]>;

/** The project's own specs, or those of one include. Each has its own named schemas. */
export interface SpecPackage extends IncludeTarget {
  /** The include as it was first written. The project itself has none. */
  includedAs?: string;
  prefix: string;
  documents: Located<SpecDocument>[];
  /** The tools that an include did not pick. */
  omitted: Set<string>;
  /** The settings that an include fixed. */
  fixed: Map<string, Located>;
}

export interface LoadedSpecs {
  /** The project's own comes first. */
  packages: SpecPackage[];
  /** False if a file or an include could not be read, so that names which seem unknown may be defined there. */
  isComplete: boolean;
}

export function loadSpecs(projectDir: string, diagnostics: Diagnostics, cache?: Cache): LoadedSpecs {
  return new Loader(projectDir, diagnostics, cache).load();
}

const MAX_PREFIX = 64;

function filesOf({ specs, part }: IncludeTarget): string[] {
  const start = part === undefined ? specs : findPart(specs, part)!;
  return (isFolder(start) ? listFiles(start) : [start]).filter((file) => SPEC_EXTENSION.test(file));
}

class Loader {
  readonly #packages = new Map<string, SpecPackage>();
  readonly #read = new Map<string, Located<SpecDocument>[]>();
  readonly #added = new Set<string>();
  #isComplete = true;

  constructor(
    private readonly projectDir: string,
    private readonly diagnostics: Diagnostics,
    private readonly cache?: Cache,
  ) {}

  load(): LoadedSpecs {
    const specs = path.join(this.projectDir, "specs");
    if (isFolder(specs)) this.#add({ root: this.projectDir, specs }, undefined, "");
    else
      this.diagnostics.error(
        startOf("specs"),
        "missing-file",
        `${this.projectDir} has no specs folder. "toolwright init" makes one.`,
      );
    const packages = [...this.#packages.values()];
    // An included folder may lie under specs/, and its files then belong to the include alone.
    for (const outer of packages) {
      const nested = packages.filter((inner) => inner.specs !== outer.specs && isInside(outer.specs, inner.specs));
      outer.documents = outer.documents.filter(
        ({ origin }) => !nested.some(({ root }) => root !== outer.root && isInside(root, origin.file.path)),
      );
    }
    return { packages, isComplete: this.#isComplete };
  }

  #include(written: Located<IncludeSpec>, outerPrefix: string): void {
    const options = written as Located<Mapping<IncludeSpec>>;
    const from = typeof written.value === "string" ? (written as Located<string>) : options.get("from");
    const target = from && resolveInclude(from, this.diagnostics);
    if (!from || !target) {
      this.#isComplete = false;
      return;
    }
    const prefix = outerPrefix + (options.get("prefix")?.value ?? "");
    if (prefix.length > MAX_PREFIX)
      return this.diagnostics.error(from, "bad-include", "The prefixes are too long. Do these includes form a ring?");
    const owner = this.#add(target, target.part ? from.value.slice(0, -target.part.length - 1) : from.value, prefix);
    for (const [name, value] of options.at("config").entries()) owner.fixed.set(name, value);
    const picked = options.get("tools")?.items();
    if (!picked) return;
    const offered = filesOf(target)
      .flatMap((file) => this.#documentsOf(file))
      .flatMap(({ value }) => Object.keys(value.tools ?? {}));
    for (const name of offered) if (!picked.some(({ value }) => value === name)) owner.omitted.add(name);
    for (const pick of picked.filter(({ value }) => !offered.includes(value))) {
      this.diagnostics.error(
        pick,
        "bad-include",
        `"${from.value}" has no tool "${pick.value}".${didYouMean(pick.value, offered)}`,
      );
    }
  }

  #add(target: IncludeTarget, includedAs: string | undefined, prefix: string): SpecPackage {
    const { specs, part } = target;
    const key = `${prefix}\0${specs}`;
    const owner: SpecPackage = this.#packages.get(key) ?? {
      ...target,
      includedAs,
      prefix,
      documents: [],
      omitted: new Set(),
      fixed: new Map(),
    };
    this.#packages.set(key, owner);
    const fresh = filesOf(target).filter((file) => !this.#added.has(`${key}\0${file}`));
    for (const file of fresh) this.#added.add(`${key}\0${file}`);
    const documents = fresh.flatMap((file) => this.#documentsOf(file));
    owner.documents.push(...documents);
    for (const include of documents.flatMap((document) => document.get("include")?.items() ?? []))
      this.#include(include, prefix);
    if (part === undefined) return owner;
    // What the parts of a package share is in its server file.
    if (part !== "server" && findPart(specs, "server")) this.#add({ ...target, part: "server" }, includedAs, prefix);
    const required = documents
      .flatMap(({ value }) => Object.values(value.groups ?? {}))
      .flatMap((group) => group.requires ?? []);
    for (const name of required) if (findPart(specs, name)) this.#add({ ...target, part: name }, includedAs, prefix);
    return owner;
  }

  #documentsOf(file: string): Located<SpecDocument>[] {
    if (!this.#read.has(file)) {
      const documents = this.#parse(file);
      this.#isComplete &&= documents !== undefined;
      this.#read.set(
        file,
        (documents ?? []).filter((document): document is Located<SpecDocument> => isObject(document.value)),
      );
    }
    return this.#read.get(file)!;
  }

  #parse(file: string): Located[] | undefined {
    try {
      return readYaml(readSource(this.projectDir, file), this.diagnostics, this.cache, "document");
    } catch (error) {
      if (!(error instanceof FileProblem)) throw error;
      this.diagnostics.error(startOf(shownPath(this.projectDir, file)), error.code, `This file ${error.message}`);
      return undefined;
    }
  }
}
