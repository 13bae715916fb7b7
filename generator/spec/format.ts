// Made from spec.schema.json by `npm run spec-types`. Do not edit.
// A spec once it has passed that schema. Every key is optional, since one with an error is dropped.
import type { JsonObject } from "toolwright/internal/compiler";

export type SpecDocument = {
  format?: 1;
  server?: ServerSpec;
  include?: (
    | string
    | {
        from?: string;
        prefix?: string;
        tools?: string[];
        config?: JsonObject;
      }
  )[];
  groups?: { [name: string]: GroupSpec };
  schemas?: { [name: string]: unknown };
  config?: { [name: string]: SettingSpec };
  credentials?: { [name: string]: CredentialSpec };
  databases?: { [name: string]: DatabaseSpec };
  workers?: { [name: string]: WorkerSpec };
  upstreams?: { [name: string]: UpstreamSpec };
  tools?: { [name: string]: ToolSpec };
  resources?: { [name: string]: ResourceSpec };
  prompts?: { [name: string]: PromptSpec };
};

export type ServerSpec = {
  name?: string;
  version?: string;
  title?: string;
  instructions?: string;
  setup?: CodeSpec;
  middleware?: MiddlewareSpec;
  audit?: CodeSpec;
  authenticate?: CodeSpec;
  impliedScopes?: { [name: string]: ScopesSpec };
  targets?: ("node" | "fetch")[];
  external?: string[];
  arguments?: "repair" | "strict";
  maxResult?: number;
  static?: string;
  lint?: LintSpec;
  sandbox?: SandboxSpec;
};

export type GroupSpec = {
  description?: string;
  enabled?: boolean;
  instructions?: string;
  requires?: string[];
  stateful?: boolean;
  handlers?: string;
  setup?: CodeSpec;
  middleware?: MiddlewareSpec;
  scopes?: ScopesSpec;
  enabledBy?: string;
  budget?: number;
  sandbox?: SandboxSpec;
};

export type WorkerSpec = {
  command?: string[];
  env?: { [name: string]: string };
  files?: string;
  setup?: CodeSpec;
  group?: string;
  spares?: number;
  max?: number;
  idle?: number;
  shared?: boolean;
  breaker?: {
    crashes?: number;
    seconds?: number;
  };
  afterLoss?: string;
  sandbox?: SandboxSpec;
};

export type ToolSpec = {
  description?: string;
  title?: string;
  group?: string;
  icons?: IconsSpec;
  meta?: JsonObject;
  hints?: ("read-only" | "additive" | "destructive" | "idempotent" | "open-world" | "long-running" | "hidden")[];
  input?: FieldsOrTypeSpec;
  output?: FieldsOrTypeSpec;
  inputSchema?: JsonObject;
  outputSchema?: JsonObject;
  handler?: CodeSpec;
  worker?: string;
  isolate?:
    | boolean
    | {
        memory?: number;
      };
  timeout?:
    | number
    | {
        field?: string;
      };
  deprecated?: boolean | string;
  examples?: ExampleSpec[];
  outputFile?: boolean;
  maxResult?: number;
  maxSchema?: number;
  opensSession?: boolean;
  cli?: string;
  app?:
    | string
    | {
        resource?: string;
        visibility?: ("model" | "app")[];
      };
  upstream?: string;
  with?: JsonObject;
  keepContent?: boolean;
  lint?: LintSpec;
  aliases?: string[];
  command?: CommandSpec;
  http?: HttpSpec;
  sql?: SqlSpec;
  scopes?: ScopesSpec;
  task?: {
    required?: boolean;
    start?: "auto" | "manual";
  };
  sandbox?: SandboxSpec;
};

export type ExampleSpec = {
  description?: string;
  as?: {
    id?: string;
    scopes?: ScopesSpec;
    claims?: JsonObject;
  };
  before?: {
    tool?: string;
    input?: JsonObject;
  }[];
  answers?: (JsonObject | boolean)[];
  input?: JsonObject;
  output?: unknown;
  text?: string;
  error?: string;
  files?: { [name: string]: string };
};

export type ResourceSpec = {
  uri?: string;
  description?: string;
  title?: string;
  group?: string;
  icons?: IconsSpec;
  meta?: JsonObject;
  mimeType?: string;
  text?: string;
  file?: string;
  handler?: CodeSpec;
  upstream?: string;
  input?: FieldsSpec;
  complete?: CodeSpec;
  timeout?: number;
  app?: {
    border?: boolean;
    displayMode?: "inline" | "fullscreen" | "pip";
    csp?: {
      connectDomains?: string[];
      resourceDomains?: string[];
      frameDomains?: string[];
      baseUriDomains?: string[];
    };
    permissions?: ("camera" | "microphone" | "geolocation" | "clipboardWrite")[];
    domain?: string;
  };
  scopes?: ScopesSpec;
};

export type PromptSpec = {
  description?: string;
  title?: string;
  group?: string;
  icons?: IconsSpec;
  meta?: JsonObject;
  input?: FieldsOrTypeSpec;
  template?: string;
  file?: string;
  handler?: CodeSpec;
  upstream?: string;
  complete?: CodeSpec;
  timeout?: number;
  scopes?: ScopesSpec;
};

export type IconsSpec = {
  src?: string;
  mimeType?: string;
  sizes?: string[];
  theme?: "light" | "dark";
}[];

export type CodeSpec = string;

export type FieldsSpec = { [name: string]: TypeSpec };

export type SchemaFromSpec = {
  from?: string;
  description?: string;
};

export type FieldsOrTypeSpec = JsonObject | string;

export type TypeSpec = string | JsonObject | boolean | null;

export type SettingSpec =
  | string
  | (JsonObject & {
      env?: string;
      flag?: string;
      secret?: boolean;
      group?: string;
    })
  | boolean
  | null;

export type UpstreamSpec = {
  command?: string[];
  env?: { [name: string]: string };
  url?: string;
  auth?: string;
  headers?: { [name: string]: string };
  sandbox?: SandboxSpec;
};

export type SandboxSpec =
  | boolean
  | {
      read?: string[];
      write?: string[];
      env?: string[];
    };

export type MiddlewareSpec = CodeSpec[];

export type DatabaseSpec = {
  engine?: "postgres" | "sqlite";
  url?: string;
  schema?: string;
};

export type SqlSpec =
  | string
  | {
      database?: string;
      query?: string | string[];
      returns?: "rows" | "row" | "count";
      maxRows?: number;
    };

export type CredentialSpec = {
  grant?: "token-exchange" | "on-behalf-of" | "client-credentials";
  tokenUrl?: string;
  clientId?: string;
  clientSecret?: string;
  clientAuth?: "basic" | "post";
  audience?: string;
  resource?: string;
  scopes?: string[];
};

export type LintSpec = { [name: string]: "off" };

export type TextSpec =
  | string
  | {
      literal?: unknown;
      join?: TextSpec[];
    };

export type ElementSpec =
  | string
  | ElementSpec[]
  | {
      literal?: unknown;
      if?: string;
      is?: string;
      then?: ElementSpec;
      else?: ElementSpec;
      join?: TextSpec[];
    }
  | null;

export type CommandSpec =
  | ElementSpec[]
  | {
      run?: ElementSpec[];
      platforms?: {
        linux?: CommandSpec;
        macos?: CommandSpec;
        windows?: CommandSpec;
        other?: CommandSpec;
      };
      match?: string;
      parse?: "text" | "lines" | "json";
      exitCodes?: number[];
      stdin?: unknown;
      env?: { [name: string]: TextSpec };
      cwd?: TextSpec;
      maxBytes?: number;
    };

export type ParametersSpec = {
  [name: string]:
    | string
    | unknown[]
    | {
        literal?: unknown;
        value?: unknown;
        style?: "form" | "simple" | "deepObject" | "spaceDelimited" | "pipeDelimited" | "tabDelimited" | "json";
        explode?: boolean;
        allowReserved?: boolean;
        contentType?: string;
      };
};

export type HttpSpec = {
  method?: string;
  url?: string;
  path?: {
    [name: string]: {
      style?: "simple" | "label" | "matrix" | "spaceDelimited" | "pipeDelimited" | "tabDelimited" | "json";
      explode?: boolean;
      name?: string;
    };
  };
  query?: ParametersSpec;
  headers?: ParametersSpec;
  cookies?: ParametersSpec;
  auth?: string;
  basicAuth?: {
    user?: TextSpec;
    password?: TextSpec;
  };
  body?: unknown;
  form?: ParametersSpec;
  multipart?: ParametersSpec;
  text?: TextSpec;
  file?: string;
  optionalBody?:
    | boolean
    | {
        required?: string[];
      };
  crossOriginRedirects?: boolean;
  replyHeaders?: string[];
  errors?: { [name: string]: TextSpec };
  pick?: string;
  maxBytes?: number;
};

export type ScopesSpec = string[];
