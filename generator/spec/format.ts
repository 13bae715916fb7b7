// A spec document once it has passed spec.schema.json. Every key is optional, since one with an error is dropped.
import type { Hint, JsonObject, Styled } from "toolwright/internal/compiler";

export type TypeSpec = string | boolean | null | JsonObject;
export type FieldsSpec = Record<string, TypeSpec>;

export interface SpecDocument {
  server?: ServerSpec;
  include?: (string | IncludeSpec)[];
  groups?: Record<string, GroupSpec>;
  schemas?: Record<string, TypeSpec>;
  config?: Record<string, TypeSpec>;
  workers?: Record<string, WorkerSpec>;
  upstreams?: Record<string, UpstreamSpec>;
  tools?: Record<string, ToolSpec>;
  resources?: Record<string, ResourceSpec>;
  prompts?: Record<string, PromptSpec>;
}

export interface ServerSpec {
  name?: string;
  version?: string;
  title?: string;
  instructions?: string;
  setup?: string;
  external?: string[];
  arguments?: "repair" | "strict";
  static?: string;
  lint?: LintSpec;
}

export type LintSpec = Record<string, "off">;

export interface GroupSpec {
  description?: string;
  enabled?: boolean;
  enabledBy?: string;
  instructions?: string;
  requires?: string[];
  stateful?: boolean;
  handlers?: string;
  budget?: number;
  setup?: string;
}

export interface SettingSpec {
  env?: string;
  flag?: string;
  secret?: boolean;
  group?: string;
}

export interface WorkerSpec {
  command?: string[];
  env?: Record<string, string>;
  files?: string;
  setup?: string;
  group?: string;
  spares?: number;
  max?: number;
  idle?: number;
  shared?: boolean;
  breaker?: { crashes?: number; seconds?: number };
  afterLoss?: string;
}

export interface IncludeSpec {
  from?: string;
  prefix?: string;
  tools?: string[];
  config?: JsonObject;
}

export interface UpstreamSpec {
  command?: string[];
  env?: Record<string, string>;
  url?: string;
  headers?: Record<string, string>;
}

export interface IconSpec {
  src?: string;
  mimeType?: string;
  sizes?: string[];
  theme?: string;
}

/** What tools, resources and prompts share. */
export interface EntrySpec {
  description?: string;
  title?: string;
  group?: string;
  icons?: IconSpec[];
  meta?: JsonObject;
  scopes?: string[];
  handler?: string;
}

export interface ExampleSpec {
  description?: string;
  files?: Record<string, string>;
  input?: JsonObject;
  output?: unknown;
  text?: string;
  error?: string;
}

/** A string, or `{ literal }`. */
type TextSpec = string | JsonObject;

export interface CommandSpec {
  run?: unknown[];
  platforms?: Record<string, unknown[] | CommandSpec>;
  match?: string;
  parse?: "text" | "lines" | "json";
  exitCodes?: number[];
  stdin?: unknown;
  env?: Record<string, TextSpec>;
  cwd?: TextSpec;
  maxBytes?: number;
}

export interface ParameterSpec extends Styled {
  contentType?: string;
}

export interface HttpSpec {
  method?: string;
  url?: string;
  path?: Record<string, Styled & { name?: string }>;
  query?: JsonObject;
  headers?: JsonObject;
  cookies?: JsonObject;
  basicAuth?: { user?: TextSpec; password?: TextSpec };
  body?: unknown;
  form?: JsonObject;
  multipart?: JsonObject;
  text?: TextSpec;
  file?: string;
  pick?: string;
  errors?: Record<string, TextSpec>;
  maxBytes?: number;
}

export interface ToolSpec extends EntrySpec {
  hints?: Hint[];
  command?: unknown[] | CommandSpec;
  http?: HttpSpec;
  worker?: string;
  upstream?: string;
  with?: JsonObject;
  cli?: string;
  app?: string | { resource?: string; visibility?: string[] };
  isolate?: boolean | { memory?: number };
  input?: FieldsSpec | string;
  output?: FieldsSpec | string;
  inputSchema?: JsonObject;
  outputSchema?: JsonObject;
  timeout?: number | { field?: string };
  deprecated?: boolean | string;
  examples?: ExampleSpec[];
  outputFile?: boolean;
  opensSession?: boolean;
  aliases?: string[];
  task?: { required?: boolean; start?: "auto" | "manual" };
  lint?: LintSpec;
}

export interface ResourceSpec extends EntrySpec {
  uri?: string;
  app?: { border?: boolean; displayMode?: string; csp?: JsonObject; permissions?: string[]; domain?: string };
  mimeType?: string;
  text?: string;
  file?: string;
  input?: FieldsSpec;
  complete?: string;
  timeout?: number;
}

export interface PromptSpec extends EntrySpec {
  input?: FieldsSpec | string;
  template?: string;
  file?: string;
  complete?: string;
  timeout?: number;
}
