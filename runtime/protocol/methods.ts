// The methods that every revision has.
import { RpcCode, RpcError } from "../contract/errors.js";
import { isObject, type JsonObject, preview } from "../contract/json.js";
import { LOG_LEVELS, type LogLevel } from "../core/caller.js";
import type { Calls } from "../core/pipeline/calls.js";
import type { ListName } from "../core/lists.js";
import { type Offer, offers } from "./capabilities.js";
import type { Exchange, Outcome } from "./exchange.js";
import { invalidParams, objectParam, stringParam } from "./messages.js";
import { contentFor } from "./revisions.js";

type Run = (exchange: Exchange, params: JsonObject) => Promise<Outcome>;

const METHODS = new Map<string, [needs: Offer, run: Run]>([
  ["tools/list", ["tools", listing("tools")]],
  ["resources/list", ["resources", listing("resources")]],
  ["resources/templates/list", ["resources", listing("resourceTemplates")]],
  ["prompts/list", ["prompts", listing("prompts")]],
  ["tools/call", ["tools", calling(callTool)]],
  [
    "resources/read",
    ["resources", calling((calls, exchange, params) => calls.resource(stringParam(params, "uri"), exchange))],
  ],
  ["prompts/get", ["prompts", calling(getPrompt)]],
  ["completion/complete", ["completions", calling(complete)]],
]);

export function runSharedMethod(exchange: Exchange, params: JsonObject): Promise<Outcome> {
  const { method: name } = exchange.request;
  const method = METHODS.get(name);
  if (method && offers(exchange.dispatcher.parts.catalog, method[0])) return method[1](exchange, params);
  throw new RpcError(RpcCode.methodNotFound, `This server has no method ${preview(name)} under ${exchange.revision}.`);
}

export function logLevelOf(level: unknown): LogLevel {
  if (LOG_LEVELS.includes(level as LogLevel)) return level as LogLevel;
  throw invalidParams(`${preview(level)} is not a log level. The levels are: ${LOG_LEVELS.join(", ")}.`);
}

export function refuseCursor({ cursor }: JsonObject): void {
  if (cursor) throw invalidParams("This server gives no cursors: every list comes in one page.");
}

export function argumentsOf(params: JsonObject): JsonObject | undefined {
  return params.arguments === null ? undefined : objectParam(params, "arguments");
}

function listing(name: ListName): Run {
  return async ({ dispatcher, principal }, params) => {
    refuseCursor(params);
    return `"${name}":${await dispatcher.parts.lists.json(name, principal)}`;
  };
}

function calling(run: (calls: Calls, exchange: Exchange, params: JsonObject) => Promise<Outcome>): Run {
  return (exchange, params) => exchange.dispatcher.withCalls((calls) => run(calls, exchange, params));
}

async function callTool(calls: Calls, exchange: Exchange, params: JsonObject): Promise<Outcome> {
  const { dispatcher, principal, revision } = exchange;
  const name = stringParam(params, "name");
  const given = argumentsOf(params);
  const result = await calls.tool(dispatcher.parts.catalog.tool(name, principal), given, exchange);
  result.content = result.content.map((block) => contentFor(revision, block));
  return result as unknown as JsonObject;
}

async function getPrompt(calls: Calls, exchange: Exchange, params: JsonObject): Promise<Outcome> {
  const { dispatcher, principal, revision } = exchange;
  const entry = dispatcher.parts.catalog.prompt(stringParam(params, "name"), principal);
  const { description, messages } = await calls.prompt(entry, objectParam(params, "arguments"), exchange);
  return {
    description,
    messages: messages.map(({ role, content }) => ({ role, content: contentFor(revision, content) })),
  };
}

async function complete(calls: Calls, exchange: Exchange, params: JsonObject): Promise<Outcome> {
  const { catalog } = exchange.dispatcher.parts;
  const reference = objectParam(params, "ref") ?? {};
  const argument = objectParam(params, "argument") ?? {};
  const entry =
    reference.type === "ref/prompt"
      ? catalog.prompt(stringParam(reference, "name"), exchange.principal)
      : catalog.resources.find(({ uri }) => reference.type === "ref/resource" && uri === reference.uri);
  if (!entry) throw invalidParams(`"ref" names no prompt or resource of this server: ${preview(reference, 300)}.`);
  const known = objectParam(params, "context")?.arguments;
  const texts = Object.entries(isObject(known) ? known : {}).filter(
    (pair): pair is [string, string] => typeof pair[1] === "string",
  );
  const request = {
    argument: stringParam(argument, "name"),
    value: stringParam(argument, "value"),
    arguments: Object.fromEntries(texts),
  };
  return { completion: await calls.complete(entry, request, exchange) };
}
