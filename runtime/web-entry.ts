// What `dist/fetch.mjs` stands on. There it also takes the place of `toolwright/internal/server`.
import type { ServerDefinition } from "./contract/definition.js";
import { errorMessage } from "./contract/errors.js";
import type { Environment } from "./contract/flags.js";
import { lazy } from "./contract/lazy.js";
import { assembleWeb, type WebServer } from "./web.js";

export { withLoaders } from "./contract/loaders.js";

const VARIABLES = "TOKEN AUTH_ISSUER AUTH_AUDIENCE ALLOW_UNAUTHENTICATED STATE_KEY ENABLE_TOOL_GROUPS LOG_LEVEL"
  .split(" ")
  .map((name) => `MCP_${name}`);

interface FetchModule {
  fetch(request: Request, env?: object, context?: { waitUntil?(work: Promise<unknown>): void }): Promise<Response>;
}

/** workerd gives variables only with a request, so the first one makes the server. */
export function serve(definition: ServerDefinition): FetchModule {
  const names = [...VARIABLES, ...definition.settings.flatMap(({ env }) => env ?? [])];
  let current: { key: string; server: () => Promise<WebServer> } | undefined;
  return {
    async fetch(request, bindings = {}, context) {
      const env: Environment = Object.fromEntries(names.map((name) => [name, variable(name, bindings)]));
      const key = JSON.stringify(env);
      if (current?.key !== key) current = { key, server: lazy(() => assembleWeb(definition, env)) };
      const server = await current.server().catch((error: unknown) => console.error(errorMessage(error)));
      if (!server) return new Response("The server cannot start. Its log has the cause.", { status: 500 });
      const response = await server.fetch(request);
      context?.waitUntil?.(server.finished());
      return response;
    },
  };
}

/** Deno and Bun pass something else in the place of `env`, and have a process's variables instead. */
function variable(name: string, bindings: object): string | undefined {
  const bound: unknown = Object.hasOwn(bindings, name) ? Reflect.get(bindings, name) : undefined;
  if (bound !== undefined) return typeof bound === "string" ? bound : JSON.stringify(bound);
  return (globalThis.process as NodeJS.Process | undefined)?.env[name];
}
