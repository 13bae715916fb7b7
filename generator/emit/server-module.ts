import { type AnyEntry, entriesOf, type Model, type Worker } from "../model/model.js";
import { code, literal, Raw } from "./code.js";
import { DATABASES_MODULE } from "./databases-module.js";
import type { TableName } from "./prebuilt.js";
import {
  constant,
  exportOf,
  functionOf,
  importNames,
  importOf,
  importRuntimeTypes,
  importTypes,
  printModule,
  type Statement,
} from "./structures.js";

const RUNTIME = "toolwright/internal/server";
const OPTIONS = { name: "options", hasQuestionToken: true, type: "ServerOptions<Config>" };

/** What the server knows at its start. */
function defineServer(model: Model): object {
  const registration = (entry: AnyEntry | Worker, details?: object): object => {
    const scopes = "scopes" in entry ? entry.scopes : undefined;
    return { name: entry.name, group: entry.group?.name, scopes, ...details };
  };
  const loadable = (kind: string, rows: readonly object[]): unknown =>
    rows.length === 0 ? [] : new Raw(code`withLoaders("${kind}", () => import("./entries.js"), ${literal(rows)})`);
  const prebuilt = (name: TableName | "static"): Raw => new Raw(`() => import("./prebuilt/${name}.mjs")`);
  const hook = (key: string): Raw => new Raw(`async () => (await import("./hooks.js")).${key}`);
  const { name, version, title, instructions, strictArguments, maxResult, staticFiles } = model.server;
  return {
    name,
    version,
    title,
    instructions,
    strictArguments: strictArguments || undefined,
    maxResult,
    groups: model.groups.map((group) => ({
      name: group.name,
      description: group.description,
      enabled: group.enabled,
      enabledBy: group.enabledBy,
      instructions: group.instructions,
      requires: group.requires.length > 0 ? group.requires : undefined,
      stateful: group.stateful || undefined,
    })),
    settings: model.settings.map(({ contract, required, secret, ...setting }) => ({
      ...setting,
      schema: contract.checked,
      required: required || undefined,
      secret: secret || undefined,
    })),
    validateSettings: new Raw("validateSettings"),
    tools: loadable(
      "tools",
      model.tools.map((tool) =>
        registration(tool, {
          hints: tool.hints,
          headers: tool.headers.length > 0 ? tool.headers : undefined,
          opensSession: tool.opensSession || undefined,
          maxResult: tool.maxResult,
          keepsState: tool.backend.kind === "planned" ? tool.backend.keepsState : undefined,
          hasProcess: tool.hasProcess,
          sandbox: tool.sandbox,
          aliases: tool.aliases.length > 0 ? tool.aliases : undefined,
          task: tool.task,
        }),
      ),
    ),
    resources: loadable(
      "resources",
      model.resources.map((resource) => registration(resource, { uri: resource.uri, isApp: resource.ui && true })),
    ),
    prompts: loadable(
      "prompts",
      model.prompts.map((prompt) => registration(prompt)),
    ),
    workers:
      model.workers.length > 0
        ? model.workers.map((worker) =>
            registration(worker, { owner: worker.owner, sandbox: worker.sandbox, load: loaderOf(worker) }),
          )
        : undefined,
    hasConfinedUpstream: model.upstreams.some((upstream) => upstream.sandbox) || undefined,
    includes: Object.keys(model.includes).length > 0 ? model.includes : undefined,
    impliedScopes: model.server.impliedScopes,
    credentials: model.credentials.length > 0 ? model.credentials : undefined,
    databases: model.databases[0] && new Raw(`() => import("./${DATABASES_MODULE}.js")`),
    middleware: model.hooks.middleware[0] && hook("middleware"),
    audit: model.hooks.audit && hook("audit"),
    authenticate: model.hooks.authenticate && hook("authenticate"),
    listing: prebuilt("listing"),
    commands: prebuilt("commands"),
    catalog: prebuilt("catalog"),
    siteAssets: prebuilt("site"),
    staticFiles: staticFiles && prebuilt("static"),
  };
}

function loaderOf({ slug }: AnyEntry | Worker): Raw {
  return new Raw(`() => import("./${slug}.js")`);
}

/** `generated/entries.ts`. It is apart, since a function for each of a thousand entries would slow the start. */
export function entriesModule({ tools, resources, prompts }: Model): string {
  // With no declared type, TypeScript would compare each entry's module with every other's.
  const table = (name: string, type: string, entries: readonly AnyEntry[]): Statement =>
    constant({
      name,
      type: `toolwright.Loaders<toolwright.${type}>`,
      initializer: literal(Object.fromEntries(entries.map((entry) => [entry.name, loaderOf(entry)]))),
    });
  return printModule(undefined, [
    importRuntimeTypes(),
    table("tools", "ToolModule", tools),
    table("resources", "ResourceModule", resources),
    table("prompts", "PromptModule", prompts),
  ]);
}

/** `generated/server.ts`. */
export function serverModule(model: Model): string {
  return printModule(undefined, [
    [
      importTypes(RUNTIME, ["Server", "ServerDefinition", "ServerOptions"]),
      importNames(RUNTIME, entriesOf(model).length > 0 ? ["serve", "withLoaders"] : ["serve"]),
      importTypes("./types.js", ["Config"]),
      importOf("./validators/settings.mjs", { defaultImport: "validateSettings" }),
    ],
    exportOf({ isTypeOnly: true, namedExports: ["Server", "ServerOptions"] }),
    constant(
      { name: "definition", type: "ServerDefinition", initializer: literal(defineServer(model)) },
      { docs: ["@internal"] },
    ),
    functionOf({
      docs: ["A server to embed in a program. It listens nowhere until it is started."],
      name: "createServer",
      parameters: [OPTIONS],
      returnType: "Server",
      statements: "return serve(definition, options);",
    }),
  ]);
}

/** `generated/sdk.ts`. */
export function sdkModule(): string {
  return printModule(undefined, [
    [
      importOf("toolwright/internal/sdk", { namedImports: ["type Registration", "registerTools", "type SdkServer"] }),
      importTypes(RUNTIME, ["ServerOptions"]),
      importOf("./prebuilt/listing.mjs", { defaultImport: "listing" }),
      importNames("./server.js", ["definition"]),
      importTypes("./types.js", ["Config"]),
    ],
    functionOf({
      docs: [
        "Adds the tools to an `McpServer` of `@modelcontextprotocol/sdk`, beside its own. Call it before `connect`.",
      ],
      name: "register",
      parameters: [{ name: "server", type: "SdkServer" }, OPTIONS],
      returnType: "Registration",
      statements: "return registerTools(server, definition, listing, options);",
    }),
  ]);
}
