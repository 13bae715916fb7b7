import { type CredentialEntry, didYouMean, type JsonObject } from "toolwright/internal/compiler";
import type { Cache } from "../shared/cache.js";
import type { Code as DiagnosticCode, Diagnostics } from "../spec/diagnostics.js";
import type { SpecDocument } from "../spec/format.js";
import type { SpecPackage } from "../spec/load.js";
import type { Located } from "../spec/located.js";
import { type Definition, Definitions } from "./definitions.js";
import { Names } from "./identifiers.js";
import type { Code, Database, Group, Setting, Upstream, Worker } from "./model.js";
import { SizeCheck } from "./sizes.js";
import { Validation } from "./validation.js";

/** What all parts of one model are built with. */
export class Build {
  readonly definitions = new Definitions();
  readonly sizes: SizeCheck;
  readonly validation = new Validation();
  readonly identifiers = new Names(["Config", "Services", "Workers"]);
  readonly files = new Names();
  readonly groups = new Map<string, Group>();
  readonly code: Code[] = [];
  /** Checks that must wait until every named schema has been read. */
  readonly laterChecks: (() => void)[] = [];

  constructor(
    readonly projectDir: string,
    readonly diagnostics: Diagnostics,
    private readonly isComplete: boolean,
    readonly cache?: Cache,
  ) {
    this.sizes = new SizeCheck(this.definitions, diagnostics);
  }

  /** Reports a name that nothing defines, unless a file that could not be read may define it. */
  unknownName(at: Located, code: DiagnosticCode, message: string): void {
    if (this.isComplete) this.diagnostics.error(at, code, message);
    else at.markBroken();
  }

  findGroup(name: Located<string> | undefined, { specs }: Scope): Group | undefined {
    const group = name && (this.groups.get(specs.prefix + name.value) ?? this.groups.get(name.value));
    if (!name || group) return group;
    const advice = didYouMean(name.value, this.groups.keys()) || ' Declare it under "groups".';
    this.unknownName(name, "unknown-group", `"${name.value}" is not a group.${advice}`);
    return undefined;
  }
}

/** One package's view of the build. */
export interface Scope {
  build: Build;
  specs: SpecPackage;
  /** Its named schemas, by the names that it uses. */
  schemas: Map<string, Definition>;
  workers: Map<string, Worker>;
  upstreams: Map<string, Upstream>;
  credentials: Map<string, CredentialEntry>;
  databases: Map<string, Database>;
  /** The settings that its text may name, fixed ones too. */
  settings: Map<string, Setting>;
  /** The values of the settings that its include fixed. */
  fixed: JsonObject;
  setup?: Code;
  /** Names an include in generated code. The project itself has none. */
  owner?: string;
}

export function sourceOf({ owner }: Scope, node: Located): string {
  return owner === undefined ? node.origin.file.name : `the include ${owner}`;
}

type Section = Exclude<keyof SpecDocument, "include">;
type MemberOf<Key extends Section> =
  NonNullable<SpecDocument[Key]> extends Record<string, infer Member> ? Member : never;

export interface Declared<Spec> {
  name: string;
  /** Without an include's prefix. */
  ownName: string;
  node: Located<Spec>;
  scope: Scope;
}

const PRIVATE_SECTIONS = new Set(["server", "schemas", "workers", "upstreams", "credentials", "databases"]);

/** The members of one section across packages, each name once. */
export function declarations<Key extends Section>(
  scopes: readonly Scope[],
  section: Key,
  noun: string,
): Declared<MemberOf<Key>>[] {
  const found = new Map<string, Declared<MemberOf<Key>>>();
  for (const scope of scopes) {
    for (const [key, node] of scope.specs.documents.flatMap((document) => document.at(section).entries())) {
      const ownName = section === "config" ? key.replace(/\?$/, "") : key;
      if (section === "tools" && scope.specs.omitted.has(ownName)) continue;
      const name = PRIVATE_SECTIONS.has(section) ? ownName : scope.specs.prefix + ownName;
      const first = found.get(name);
      if (first) scope.build.diagnostics.duplicate(node.key, first.node.key, `The ${noun} "${name}"`);
      else found.set(name, { name, ownName, node, scope });
    }
  }
  return [...found.values()];
}

/** By code unit, so that the order does not depend on the locale. */
export function byName(left: { name: string }, right: { name: string }): number {
  return Number(left.name > right.name) - Number(left.name < right.name);
}

export function defineCode(
  scope: Scope,
  role: string,
  at: Located,
  target: Pick<Code, "file" | "exportName" | "typeName">,
): Code {
  const isIncluded = scope.owner !== undefined;
  const code = {
    role,
    at,
    owner: scope.owner,
    isIncluded,
    isTyped: !isIncluded && /\.[cm]?tsx?$/.test(target.file),
    ...target,
  };
  scope.build.code.push(code);
  return code;
}

/** Reads `file.ts#export`. */
export function readCode(
  scope: Scope,
  role: string,
  written: Located<string> | undefined,
  typeName?: string,
): Code | undefined {
  if (!written) return undefined;
  const [, file, exportName = "default"] = /^(.*?)(?:#([\w$]+))?$/s.exec(written.value)!;
  return defineCode(scope, role, written, { file: written.resolve(file!), exportName, typeName });
}
