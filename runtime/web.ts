// The server for a runtime that is not Node: those of the features in server.ts that need no file, process or socket.
import type { ServerDefinition } from "./contract/definition.js";
import { ToolError, UsageError } from "./contract/errors.js";
import type { Environment } from "./contract/flags.js";
import { lazy } from "./contract/lazy.js";
import { createCore } from "./core/core.js";
import { Lists } from "./core/lists.js";
import type { LogOutput } from "./core/log.js";
import { createCalls } from "./core/pipeline/calls.js";
import { auditHook, auditLog } from "./features/audit/index.js";
import { type AuthOptions, auth } from "./features/auth/index.js";
import { credentials } from "./features/credentials/index.js";
import { fieldAliases } from "./features/field-aliases/index.js";
import { middleware } from "./features/middleware/index.js";
import { rateLimit } from "./features/rate-limit/index.js";
import { results } from "./features/results/index.js";
import { staticFiles } from "./features/site/static-files.js";
import { Dispatcher } from "./protocol/dispatcher.js";
import type { Plugin } from "./protocol/http/plugin.js";
import { fetchHandler } from "./transports/fetch.js";

export interface WebServer {
  fetch(request: Request): Promise<Response>;
  /** Resolves when the log and the audit have caught up. */
  finished(): Promise<void>;
}

const CONSOLE: LogOutput = { print: (text) => console.error(text.trimEnd()), describe };

export async function assembleWeb(definition: ServerDefinition, env: Environment): Promise<WebServer> {
  const core = createCore(definition, {}, env, () => CONSOLE);
  const calls = lazy(() => createCalls(core, plugins, () => lacks("workspace")));
  const plugins: Plugin[] = [
    {
      context: () => ({
        workspace: () => NO_WORKSPACE,
        workers: () => ({}),
        databases: () => ({}),
        spawn: () => lacks("way to start a program"),
        startTask: () => async () => {},
      }),
    },
    auditLog(core),
    auditHook(core),
    auth(core, authOptions(env)),
    rateLimit({}),
    fieldAliases(),
    results(core, {}),
    middleware(core),
    credentials(core),
    { http: async () => ({ guarded: definition.staticFiles && staticFiles(definition) }) },
  ];
  const dispatcher = new Dispatcher({ ...core, plugins, lists: new Lists(core, plugins), calls });
  return {
    fetch: await fetchHandler(dispatcher, {}),
    finished: () => new Promise((resolve) => setImmediate(() => resolve(core.lifecycle.finished()))),
  };
}

function authOptions(env: Environment): AuthOptions {
  const [issuer, audience] = [env.MCP_AUTH_ISSUER, env.MCP_AUTH_AUDIENCE];
  if (!issuer !== !audience)
    throw new UsageError(
      "MCP_AUTH_ISSUER and MCP_AUTH_AUDIENCE go together, or a token for any other server would do.",
    );
  if (env.MCP_TOKEN === "generate")
    throw new UsageError("MCP_TOKEN must be the token itself, since nobody would see one that is made up here.");
  return {
    auth: issuer ? { issuer, audience: audience! } : undefined,
    allowUnauthenticated: /^(1|true|yes|on)$/i.test(env.MCP_ALLOW_UNAUTHENTICATED ?? ""),
  };
}

function lacks(what: string): () => Promise<never> {
  return () => Promise.reject(new ToolError(`This server runs where there is no ${what}.`, { code: "unsupported" }));
}

const NO_WORKSPACE = new Proxy({}, { get: (_target, name) => (name === "then" ? undefined : lacks("workspace")) });

function describe(error: unknown, depth = 4): string {
  if (!(error instanceof Error)) return String(error);
  const cause = error.cause === undefined || depth === 0 ? "" : `\nCaused by: ${describe(error.cause, depth - 1)}`;
  return (error.stack?.includes(error.message) ? error.stack : `${String(error)}\n${error.stack}`) + cause;
}
