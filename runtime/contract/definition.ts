// The contract between generated code and the runtime.
import type { DatabasesModule } from "./database.js";
import type { JsonObject } from "./json.js";
import type { Schema, Validator } from "./schema/types.js";

export const HINTS = [
  "read-only",
  "additive",
  "destructive",
  "idempotent",
  "open-world",
  "long-running",
  "hidden",
] as const;
export type Hint = (typeof HINTS)[number];

export function isSafeToRepeat(hints: readonly Hint[]): boolean {
  return hints.includes("read-only") || hints.includes("idempotent");
}

export function isHidden({ hints }: { hints?: readonly Hint[] }): boolean {
  return hints?.includes("hidden") === true;
}

/** A tool as `tools/list` shows it. */
export interface ListedTool extends JsonObject {
  name: string;
  description: string;
  inputSchema: JsonObject & { properties?: Record<string, JsonObject> };
  outputSchema?: JsonObject;
}

/** A module that is loaded at first use. */
export type Lazy<T> = () => Promise<{ default: T }>;

/** What a server knows from its start. All else is behind a `Lazy`. */
export interface ServerDefinition {
  name: string;
  version: string;
  title?: string;
  instructions?: string;
  strictArguments?: boolean;
  /** Bytes. */
  maxResult?: number;
  groups: readonly GroupEntry[];
  settings: readonly SettingEntry[];
  /** Checks an object that holds one setting. */
  validateSettings: Validator;
  tools: readonly ToolEntry[];
  resources: readonly ResourceEntry[];
  prompts: readonly PromptEntry[];
  workers?: readonly WorkerEntry[];
  /** Whatever is served may use it: a resource or a prompt too. */
  hasConfinedUpstream?: boolean;
  includes?: Readonly<Record<string, IncludeEntry>>;
  /** For each broad scope, all that it includes, however indirectly. */
  impliedScopes?: Readonly<Record<string, readonly string[]>>;
  credentials?: readonly CredentialEntry[];
  databases?: Lazy<DatabasesModule>;
  middleware?: () => Promise<readonly Hook[]>;
  audit?: () => Promise<Hook>;
  authenticate?: () => Promise<Hook>;
  listing: Lazy<Listing>;
  commands: Lazy<CommandTable>;
  /** What `generated/catalog.json` holds. */
  catalog: Lazy<unknown>;
  /** The scripts and styles of the docs site, by file name. */
  siteAssets: Lazy<Readonly<Record<string, string>>>;
  staticFiles?: Lazy<Readonly<Record<string, Lazy<EmbeddedFile>>>>;
}

/** A function of the author's that belongs to no entry. */
export interface Hook {
  load: () => Promise<(...parameters: never[]) => unknown>;
  setups?: readonly SetupEntry[];
  /** The include that it comes from. */
  owner?: string;
  /** The group that it is for. */
  group?: string;
}

export interface CredentialEntry {
  name: string;
  /** The include that it is private to. */
  owner?: string;
  grant: "token-exchange" | "on-behalf-of" | "client-credentials";
  clientAuth?: "basic" | "post";
  tokenUrl: TextTemplate;
  clientId: TextTemplate;
  clientSecret?: TextTemplate;
  audience?: TextTemplate;
  resource?: TextTemplate;
  scopes?: readonly TextTemplate[];
}

export interface GroupEntry {
  name: string;
  description?: string;
  enabled: boolean;
  /** A setting that switches it on by being given. */
  enabledBy?: string;
  instructions?: string;
  requires?: readonly string[];
  stateful?: boolean;
}

export interface SettingEntry {
  name: string;
  description?: string;
  schema: Schema;
  default?: unknown;
  required?: boolean;
  env?: string;
  flag?: string;
  secret?: boolean;
  group?: string;
}

export interface Entry<Module> {
  name: string;
  group?: string;
  /** A caller needs all of them. */
  scopes?: readonly string[];
  load: Lazy<Module>;
}

/** An argument that HTTP clients repeat in the header `Mcp-Param-NAME`. */
export interface MirroredArgument {
  name: string;
  path: readonly string[];
}

/** What a spec grants a confined process beside its hints. A path may hold `{config.NAME}`. */
export interface SandboxGrants {
  read?: readonly string[];
  write?: readonly string[];
  env?: readonly string[];
}

export interface ToolEntry extends Entry<ToolModule> {
  hints: readonly Hint[];
  headers?: readonly MirroredArgument[];
  opensSession?: boolean;
  maxResult?: number;
  /** Its backend keeps state in this process. */
  keepsState?: boolean;
  /** Its calls run in a process that a sandbox can confine. */
  hasProcess?: boolean;
  /** Stated if its spec asks for the sandbox. */
  sandbox?: SandboxGrants;
  aliases?: readonly string[];
  task?: { required?: boolean; start?: "auto" | "manual" };
}

export interface ResourceEntry extends Entry<ResourceModule> {
  uri: string;
  isApp?: boolean;
}

export type PromptEntry = Entry<PromptModule>;

export interface WorkerEntry extends Entry<WorkerModule> {
  /** The include that it is private to. */
  owner?: string;
  sandbox?: SandboxGrants;
}

export interface WorkerRules {
  spares: number;
  max: number;
  /** Seconds. 0 is never. */
  idle: number;
  shared: boolean;
  breaker: { crashes: number; seconds: number };
  afterLoss?: string;
}

/** `principal` is what follows that word: `id`, or `claims.NAME`. */
export type Placeholder = { setting: string } | { field: string } | { principal: string };

export type TextTemplate = readonly (string | Placeholder)[];

export type ValueTemplate =
  | { value: unknown }
  | { text: TextTemplate }
  | { items: readonly ValueTemplate[] }
  | { members: readonly (readonly [name: string, member: ValueTemplate])[] };

/** Plain text, a file in the program's folder, or text with settings in it. */
export type WorkerText = string | { file: string } | TextTemplate;

export interface UpstreamModule {
  name: string;
  /** Unique among all packages. */
  key: string;
  command?: readonly WorkerText[];
  env?: Readonly<Record<string, WorkerText>>;
  url?: WorkerText;
  headers?: Readonly<Record<string, WorkerText>>;
  /** A credential. */
  auth?: string;
  sandbox?: SandboxGrants;
  /** The tools whose hints and grants make its policy in the sandbox. */
  usedBy?: readonly string[];
  /** The path of its spec's folder from the project's. */
  home: () => Promise<string>;
  projectUrl: URL;
}

/** How an include's own code sees the server, where its names were prefixed or its settings fixed. */
export interface IncludeEntry {
  prefix: string;
  fixed: Readonly<Record<string, unknown>>;
}

export interface PackedFiles {
  hash: string;
  /** Base64, by relative path. */
  load: Lazy<Readonly<Record<string, string>>>;
}

export interface WorkerModule {
  command?: readonly WorkerText[];
  env?: Readonly<Record<string, WorkerText>>;
  rules: WorkerRules;
  /** The tools whose hints and grants make its policy in the sandbox. */
  usedBy?: readonly string[];
  /** The worker's files, or the path of their folder from the project's. */
  home: () => Promise<PackedFiles | string>;
  projectUrl: URL;
  setup?: () => Promise<(config: never, context: never) => unknown>;
}

/** Each entry's JSON as lists show it, in the order of the definition's entries. */
export interface Listing {
  tools: readonly string[];
  /** The tools that are listed differently under `--read-only`, by name. */
  readOnlyTools: Readonly<Record<string, string>>;
  resources: readonly string[];
  prompts: readonly string[];
}

/** A fixed word, or the place of a field. */
export type RoutePart = string | { field: string };

export interface CommandEntry {
  name: string;
  summary: string;
  description: string;
  /** With its descriptions. */
  input: Schema;
  output?: Schema;
  route?: readonly RoutePart[];
  examples?: readonly Record<string, unknown>[];
  outputFile?: boolean;
  wrapsOutput?: boolean;
}

/** What the command line knows of each entry, hidden tools too. */
export interface CommandTable {
  tools: readonly CommandEntry[];
  /** Descriptions, by name. */
  resources: Readonly<Record<string, string | undefined>>;
  prompts: Readonly<Record<string, { description: string; input: Schema }>>;
}

export type EmbeddedFile = { mimeType: string } & ({ text: string } | { blob: string });

export type AnyHandler = (input: never, context: never) => unknown;
export type Setup = (config: never) => unknown;

export interface SetupEntry {
  /** The include whose settings it gets. */
  owner?: string;
  load: () => Promise<Setup>;
}

export interface Validators {
  input: Validator;
  output?: Validator;
}

/** What tools, resources and prompts share. Every kind of backend is a handler here. */
export interface Callable<Handler extends AnyHandler = AnyHandler> {
  input: Schema;
  /** Stated so that calls skip the walks that would find nothing. */
  hasDefaults?: boolean;
  hasPaths?: boolean;
  /** Its handler is a backend, which takes an integer of any size, as a `bigint`. */
  takesBigIntegers?: boolean;
  /** Seconds. A field names the argument that holds them. */
  timeout?: number | { field: string; otherwise?: number };
  setups?: readonly SetupEntry[];
  /** The include that it comes from, whose workers and settings it gets. */
  owner?: string;
  validators: Lazy<Validators>;
  /** A backend of the runtime's is given the `BackendParts`. */
  handler: (parts: never) => Promise<Handler>;
}

export interface ToolModule<Handler extends AnyHandler = AnyHandler> extends Callable<Handler> {
  output?: Schema;
  /** The output is no object, so it is sent under `result`. */
  wrapsOutput?: boolean;
  outputFile?: boolean;
  /** The argument that each earlier name stands for. */
  fieldAliases?: Readonly<Record<string, string>>;
}

export interface PromptModule<Handler extends AnyHandler = AnyHandler> extends Callable<Handler> {
  description: string;
  complete?: () => Promise<AnyHandler>;
}

export interface ResourceModule<Handler extends AnyHandler = AnyHandler> extends Callable<Handler> {
  mimeType?: string;
  /** The `_meta` of its contents. */
  meta?: Record<string, unknown>;
  complete?: () => Promise<AnyHandler>;
}
