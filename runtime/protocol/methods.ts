// The methods that every revision has.
import { LOG_LEVELS, type LogLevel } from "../core/caller.js";
import type { ListName } from "../core/catalog.js";
import { RpcCode, RpcError } from "../contract/errors.js";
import { type JsonObject, preview } from "../contract/json.js";
import { type Feature, offers } from "./capabilities.js";
import type { Exchange, Outcome } from "./exchange.js";
import { invalidParams } from "./messages.js";

interface Method {
  feature: Feature;
  run(exchange: Exchange, params: JsonObject): Promise<Outcome>;
}

function listing(feature: Feature, name: ListName): Method {
  return {
    feature,
    async run({ engine, principal }, { cursor }) {
      if (cursor) throw invalidParams("This server gives no cursors: every list comes in one page.");
      if (name === "tools" && engine.options.search)
        return `"tools":${(await import("../features/search/search.js")).searchTools(engine)}`;
      return `"${name}":${await engine.catalog.list(name, principal)}`;
    },
  };
}

function calling(feature: Feature, name: "runTool" | "runResource" | "runPrompt" | "runCompletion"): Method {
  return {
    feature,
    run: (exchange, params) => exchange.connection.dispatcher.withCalls((calls) => calls[name](exchange, params)),
  };
}

const METHODS = new Map<string, Method>([
  ["tools/list", listing("tools", "tools")],
  ["resources/list", listing("resources", "resources")],
  ["resources/templates/list", listing("resources", "resourceTemplates")],
  ["prompts/list", listing("prompts", "prompts")],
  ["tools/call", calling("tools", "runTool")],
  ["resources/read", calling("resources", "runResource")],
  ["prompts/get", calling("prompts", "runPrompt")],
  ["completion/complete", calling("completions", "runCompletion")],
]);

export function runSharedMethod(exchange: Exchange): Promise<Outcome> {
  const { method: name, params } = exchange.request;
  const method = METHODS.get(name);
  if (method && offers(exchange.engine, method.feature)) return method.run(exchange, params);
  throw new RpcError(RpcCode.methodNotFound, `This server has no method ${preview(name)} under ${exchange.revision}.`);
}

export function logLevelOf(level: unknown): LogLevel {
  if (LOG_LEVELS.includes(level as LogLevel)) return level as LogLevel;
  throw invalidParams(`${preview(level)} is not a log level. The levels are: ${LOG_LEVELS.join(", ")}.`);
}
