import type { AnyEntry, Model, Worker } from "../model/model.js";
import type { OutputFile } from "../shared/files.js";
import { codeFile, literal, Raw } from "./code.js";
import type { Tables } from "./prebuilt.js";

const CONFIG_TYPE = 'import type { Config } from "./types.js";';

/** How the definition reaches the rest of the server, which differs between generated/ and dist/. */
export interface ServerLinks {
  /** Gives each row a `load` in place of its slug. */
  entries: (rows: readonly { slug: string }[]) => unknown;
  prebuilt: (name: keyof Tables | "static") => Raw;
  validateSettings: Raw;
}

const IN_GENERATED: ServerLinks = {
  entries: (rows) => rows.map(({ slug, ...row }) => ({ ...row, load: new Raw(`() => import("./${slug}.js")`) })),
  prebuilt: (name) => new Raw(`() => import("./prebuilt/${name}.mjs")`),
  validateSettings: new Raw("validateSettings"),
};

/** What the server knows at its start. */
export function defineServer(model: Model, links: ServerLinks): object {
  const registration = (entry: AnyEntry | Worker, details: object): { slug: string } => {
    const { name, group, slug } = entry;
    const scopes = "scopes" in entry ? entry.scopes : undefined;
    return { name, group: group?.name, scopes, ...details, slug } as { slug: string };
  };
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
    validateSettings: links.validateSettings,
    tools: links.entries(
      model.tools.map((tool) =>
        registration(tool, {
          hints: tool.hints,
          headers: tool.headers.length > 0 ? tool.headers : undefined,
          opensSession: tool.opensSession || undefined,
          usesWorker: tool.backend.kind === "worker" || undefined,
          aliases: tool.aliases.length > 0 ? tool.aliases : undefined,
          task: tool.task,
        }),
      ),
    ),
    resources: links.entries(
      model.resources.map((resource) => registration(resource, { uri: resource.uri, isApp: resource.ui && true })),
    ),
    prompts: links.entries(model.prompts.map((prompt) => registration(prompt, {}))),
    workers:
      model.workers.length > 0
        ? links.entries(model.workers.map((worker) => registration(worker, { owner: worker.owner })))
        : undefined,
    includes: Object.keys(model.includes).length > 0 ? model.includes : undefined,
    listing: links.prebuilt("listing"),
    commands: links.prebuilt("commands"),
    catalog: links.prebuilt("catalog"),
    siteAssets: links.prebuilt("site"),
    staticFiles: staticFiles && links.prebuilt("static"),
  };
}

/** `generated/server.ts`. */
export function emitServer(model: Model): OutputFile {
  return codeFile(
    "generated/server.ts",
    undefined,
    [
      'import { type Server, type ServerDefinition, type ServerOptions, serve } from "toolwright/internal/server";',
      CONFIG_TYPE,
      'import validateSettings from "./validators/settings.mjs";',
    ],
    [
      "export type { Server, ServerOptions };",
      `/** @internal */\nexport const definition: ServerDefinition = ${literal(defineServer(model, IN_GENERATED))};`,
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
