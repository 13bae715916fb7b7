// The resolved model. It settles names, defaults and order, so that emitters only print.
import type {
  CredentialEntry,
  DatabaseEntry,
  EmbeddedFile,
  Hint,
  JsonObject,
  ListedPolicy,
  RoutePart,
  SandboxGrants,
  SchemaObject,
  WorkerRules,
  WorkerText,
} from "toolwright/internal/compiler";
import type { DatabaseSpec, ExampleSpec, GroupSpec, LintSpec, ToolSpec } from "../spec/format.js";
import type { Located } from "../spec/located.js";
import type { SourceFile } from "../spec/source-file.js";
import type { Behavior } from "./backends/behavior.js";
import type { Definitions } from "./definitions.js";

export interface Model {
  standalone: Standalone[];
  projectDir: string;
  server: Server;
  groups: Group[];
  settings: Setting[];
  definitions: Definitions;
  workers: Worker[];
  upstreams: Upstream[];
  credentials: CredentialEntry[];
  databases: Database[];
  hooks: Hooks;
  /** The includes whose names are prefixed or whose settings are fixed, by owner. */
  includes: Record<string, { prefix: string; fixed: JsonObject }>;
  tools: Tool[];
  resources: Resource[];
  prompts: Prompt[];
  /** Every function that a spec names. */
  code: Code[];
}

export interface Server {
  name: string;
  version: string;
  title?: string;
  instructions?: string;
  strictArguments: boolean;
  maxResult?: number;
  /** Where `targets` asks for `dist/fetch.mjs`, if it does. */
  fetchTarget?: Located;
  /** For each broad scope, all that it includes, however indirectly. */
  impliedScopes?: Record<string, string[]>;
  setup?: Code;
  external: string[];
  /** By URL path. */
  staticFiles?: Map<string, EmbeddedFile>;
  lint?: Located<LintSpec>;
  /** The keys of `server`, where they were written. */
  at: { name?: Located; instructions?: Located };
}

export interface Group {
  name: string;
  identifier: string;
  description?: string;
  enabled: boolean;
  enabledBy?: string;
  instructions?: string;
  requires: string[];
  stateful: boolean;
  /** The include that it comes from. */
  owner?: string;
  handlersDir?: string;
  setup?: Code;
  /** Tokens. */
  budget?: number;
  at: Located<GroupSpec>;
}

export interface Setting {
  name: string;
  description?: string;
  contract: Contract;
  default?: unknown;
  required: boolean;
  env?: string;
  flag?: string;
  secret: boolean;
  group?: string;
}

export interface Worker {
  name: string;
  slug: string;
  source: string;
  /** The include that it is private to. */
  owner?: string;
  group?: Group;
  command?: WorkerText[];
  env?: Record<string, WorkerText>;
  rules: WorkerRules;
  /** Stated if a spec asks for it to be confined. */
  sandbox?: SandboxGrants;
  /** The tools whose hints and grants make its policy. */
  usedBy?: string[];
  at: Located;
  setup?: Code;
  /** The folder that its files are in. */
  folder: string;
  /** That folder's files as base64, if they are shipped. */
  packed?: Record<string, string>;
}

export interface Upstream
  extends Pick<Worker, "name" | "slug" | "source" | "folder" | "command" | "env" | "sandbox" | "usedBy" | "at"> {
  url?: WorkerText;
  headers?: Record<string, WorkerText>;
  auth?: string;
}

export interface Database {
  entry: DatabaseEntry;
  /** Its files, in the order in which they run. Absent if its queries go unchecked. */
  schema?: SourceFile[];
  at: Located<DatabaseSpec>;
}

/** A function of the author's that belongs to no entry. */
export interface Hook {
  code: Code;
  group?: Group;
  setups: Code[];
}

export interface Hooks {
  /** In the order in which they run. */
  middleware: Hook[];
  audit?: Hook;
  authenticate?: Hook;
  /** The generated type of the server's middleware, if the project has any of its own. */
  middlewareType?: string;
}

/** An exported function. */
/** A file of handlers/ that is bundled on its own, to run in a thread or process, or in a page. */
export interface Standalone {
  name: string;
  kind: "standalone" | "in-page";
  file: string;
}

export interface Code {
  /** What it is for, such as `handler of tool add-note`. */
  role: string;
  file: string;
  exportName: string;
  /** The code of an include is not this project's to type-check or to scaffold. */
  isIncluded: boolean;
  owner?: string;
  /** Generated code imports it directly, and so checks its type. JavaScript has none. */
  isTyped: boolean;
  /** The generated type that it must have. A setup has none. */
  typeName?: string;
  /** How its starting point names them, if it is no handler. */
  parameters?: string;
  at: Located;
}

/** One schema, in the forms that its readers need. */
export interface Contract {
  /** With references to `Model.definitions`, for types. */
  declared: SchemaObject;
  /** Standing alone in 2020-12, with its descriptions and path marks. */
  resolved: SchemaObject;
  /** What the runtime validates and walks. */
  checked: SchemaObject;
  /** What clients see. */
  published: SchemaObject;
  /** Stands for all of these in a key of the cache, if the contract is kept there. */
  hash?: string;
}

/** One of the backends in the table. */
export interface PlannedBackend {
  kind: "planned";
  name: string;
  plan: object;
  /** Other generated modules that the plan needs, each by its member's name there. */
  modules?: Readonly<Record<string, string>>;
  /** The spec's folder, if the plan names a file in it. The runtime finds it by the plan's `where`. */
  folder?: string;
  /** Stated if an argument that is not among them has no effect. */
  usedFields?: readonly string[];
  /** Its calls use state that only one process has. */
  keepsState?: boolean;
  /** Members of the tool's entry in catalog.json. */
  catalog?: JsonObject;
  /** What its calls do. It goes into that entry as `backend`, where `diff` compares it. */
  behavior: Behavior;
}

export type Backend =
  | { kind: "code"; code: Code; isolatedMemoryMb?: number }
  | PlannedBackend
  | { kind: "text"; text: string }
  | { kind: "file"; content: EmbeddedFile }
  | { kind: "template"; precompiled: string };

export type Timeout = number | { field: string; otherwise?: number };

interface Entry {
  name: string;
  /** Starts the names of its types, as `AddNote` does. */
  identifier: string;
  /** Its module's name, which differs from all others also on a disk that ignores case. */
  slug: string;
  /** The spec file or the include that it comes from. */
  source: string;
  /** The include whose workers it may use. */
  owner?: string;
  title?: string;
  description?: string;
  group?: Group;
  scopes?: string[];
  input: Contract;
  backend: Backend;
  timeout?: Timeout;
  setups: Code[];
  /** Its entry in the protocol's list. */
  listing: JsonObject;
  at: Located;
}

export interface Tool extends Entry {
  kind: "tool";
  hints: Hint[];
  aliases: string[];
  /** The argument that each earlier name stands for. */
  fieldAliases?: Record<string, string>;
  task?: ToolSpec["task"];
  lint?: Located<LintSpec>;
  route?: RoutePart[];
  output?: Contract;
  wrapsOutput: boolean;
  deprecated?: true | string;
  examples: ExampleSpec[];
  outputFile: boolean;
  opensSession: boolean;
  maxResult?: number;
  maxSchema?: number;
  /** What its listing would hold with no `maxSchema`. */
  wholeSchemas?: JsonObject;
  headers: { name: string; path: string[] }[];
  /** Its calls run in a process that a sandbox can confine. */
  hasProcess?: boolean;
  /** Stated if a spec asks for it to be confined. */
  sandbox?: SandboxGrants;
  /** Those of its own process and its workers, with every tool served. */
  policies?: ListedPolicy[];
  /** Its entry under `--read-only`, if that differs. */
  readOnlyListing?: JsonObject;
}

export interface Resource extends Entry {
  kind: "resource";
  uri: string;
  mimeType?: string;
  /** The `_meta.ui` of an MCP App. */
  ui?: JsonObject;
  complete?: Code;
}

export interface Prompt extends Entry {
  kind: "prompt";
  complete?: Code;
}

export type AnyEntry = Tool | Resource | Prompt;

export function entriesOf({ tools, resources, prompts }: Model): AnyEntry[] {
  return [...tools, ...resources, ...prompts];
}
