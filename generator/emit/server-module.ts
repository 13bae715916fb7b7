import { type AnyEntry, entriesOf, type Model, type Worker } from "../model/model.js";
import type { OutputFile } from "../shared/files.js";
import { codeFile, literal, Raw, RUNTIME_TYPES } from "./code.js";
import type { Tables } from "./prebuilt.js";

const CONFIG_TYPE = 'import type { Config } from "./types.js";';

/** What the server knows at its start. */
function defineServer(model: Model): object {
  const registration = (entry: AnyEntry | Worker, details?: object): object => {
    const scopes = "scopes" in entry ? entry.scopes : undefined;
    return { name: entry.name, group: entry.group?.name, scopes, ...details };
  };
  const loadable = (kind: string, rows: readonly object[]): unknown =>
    rows.length === 0 ? [] : new Raw(`withLoaders("${kind}", () => import("./entries.js"), ${literal(rows)})`);
  const prebuilt = (name: keyof Tables | "static"): Raw => new Raw(`() => import("./prebuilt/${name}.mjs")`);
  const hook = (key: string): Raw => new Raw(`async () => (await import("./hooks.js")).${key}`);
  const { name, version, title, instructions, strictArguments, staticFiles } = model.server;
  return {
    name,
    version,
    title,
    instructions,
    strictArguments: strictArguments || undefined,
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
          keepsState: tool.backend.kind === "planned" ? tool.backend.keepsState : undefined,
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
        ? model.workers.map((worker) => registration(worker, { owner: worker.owner, load: loaderOf(worker) }))
        : undefined,
    includes: Object.keys(model.includes).length > 0 ? model.includes : undefined,
    impliedScopes: model.server.impliedScopes,
    credentials: model.credentials.length > 0 ? model.credentials : undefined,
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
export function emitEntries({ tools, resources, prompts }: Model): OutputFile {
  // With no declared type, TypeScript would compare each entry's module with every other's.
  const table = (kind: string, type: string, entries: readonly AnyEntry[]): string =>
    `export const ${kind}: toolwright.Loaders<toolwright.${type}> = ${literal(
      Object.fromEntries(entries.map((entry) => [entry.name, loaderOf(entry)])),
    )};`;
  return codeFile(
    "generated/entries.ts",
    undefined,
    [RUNTIME_TYPES],
    [
      table("tools", "ToolModule", tools),
      table("resources", "ResourceModule", resources),
      table("prompts", "PromptModule", prompts),
    ],
  );
}

/** `generated/server.ts`. */
export function emitServer(model: Model): OutputFile {
  return codeFile(
    "generated/server.ts",
    undefined,
    [
      'import type { Server, ServerDefinition, ServerOptions } from "toolwright/internal/server";',
      `import { serve${entriesOf(model).length > 0 ? ", withLoaders" : ""} } from "toolwright/internal/server";`,
      CONFIG_TYPE,
      'import validateSettings from "./validators/settings.mjs";',
    ],
    [
      "export type { Server, ServerOptions };",
      `/** @internal */\nexport const definition: ServerDefinition = ${literal(defineServer(model))};`,
      `/** A server to embed in a program. It listens nowhere until it is started. */
export function createServer(options?: ServerOptions<Config>): Server {
  return serve(definition, options);
}`,
    ],
  );
}

/** `generated/sdk.ts`. */
export function emitSdk(): OutputFile {
  return codeFile(
    "generated/sdk.ts",
    undefined,
    [
      'import { type Registration, registerTools, type SdkServer } from "toolwright/internal/sdk";',
      'import type { ServerOptions } from "toolwright/internal/server";',
      'import listing from "./prebuilt/listing.mjs";',
      'import { definition } from "./server.js";',
      CONFIG_TYPE,
    ],
    [
      `/** Adds the tools to an \`McpServer\` of \`@modelcontextprotocol/sdk\`, beside its own. Call it before \`connect\`. */
export function register(server: SdkServer, options?: ServerOptions<Config>): Registration {
  return registerTools(server, definition, listing, options);
}`,
    ],
  );
}
