// The methods that every revision has.
import { LOG_LEVELS, type LogLevel } from "../call/caller.js";
import { complete } from "../call/completion.js";
import { getPrompt } from "../call/prompts.js";
import { readResource } from "../call/resources.js";
import { callTool } from "../call/tools.js";
import type { ListName } from "../core/catalog.js";
import type { ToolEntry } from "../core/definition.js";
import type { Engine } from "../core/engine.js";
import { RpcCode, RpcError } from "../core/errors.js";
import { isObject, type JsonObject, preview } from "../core/json.js";
import { type Exchange, IS_TASK, type Outcome } from "./exchange.js";
import { invalidParams, objectParam, stringParam } from "./messages.js";
import { contentFor } from "./revisions.js";
import { requireTasks } from "./task-methods.js";

type Feature = "tools" | "resources" | "prompts" | "completions";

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
        return `"tools":${(await import("../listing/search.js")).searchTools(engine)}`;
      return `"${name}":${await engine.catalog.list(name, principal)}`;
    },
  };
}

const METHODS = new Map<string, Method>([
  ["tools/list", listing("tools", "tools")],
  ["resources/list", listing("resources", "resources")],
  ["resources/templates/list", listing("resources", "resourceTemplates")],
  ["prompts/list", listing("prompts", "prompts")],
  ["tools/call", { feature: "tools", run: runTool }],
  ["resources/read", { feature: "resources", run: runResource }],
  ["prompts/get", { feature: "prompts", run: runPrompt }],
  ["completion/complete", { feature: "completions", run: runCompletion }],
]);

export function runSharedMethod(exchange: Exchange): Promise<Outcome> {
  const { method: name, params } = exchange.request;
  const method = METHODS.get(name);
  if (method && offers(exchange.engine, method.feature)) return method.run(exchange, params);
  throw new RpcError(RpcCode.methodNotFound, `This server has no method ${preview(name)} under ${exchange.revision}.`);
}

export function offers({ catalog }: Engine, feature: Feature): boolean {
  if (feature === "tools") return true;
  return feature === "completions"
    ? catalog.prompts.length + catalog.resources.length > 0
    : catalog[feature].length > 0;
}

/** Lists are fixed from the start, so `listChanged` is never offered. */
export function capabilitiesOf(engine: Engine, ownExtensions: readonly string[] = []): JsonObject {
  const hasApp = engine.catalog.resources.some(({ isApp }) => isApp);
  const extensions = [...(hasApp ? ["io.modelcontextprotocol/ui"] : []), ...ownExtensions];
  return {
    tools: {},
    logging: {},
    resources: offers(engine, "resources") ? { subscribe: true } : undefined,
    prompts: offers(engine, "prompts") ? {} : undefined,
    completions: offers(engine, "completions") ? {} : undefined,
    extensions: extensions.length > 0 ? Object.fromEntries(extensions.map((name) => [name, {}])) : undefined,
  };
}

export function logLevelOf(level: unknown): LogLevel {
  if (LOG_LEVELS.includes(level as LogLevel)) return level as LogLevel;
  throw invalidParams(`${preview(level)} is not a log level. The levels are: ${LOG_LEVELS.join(", ")}.`);
}

function runTool(exchange: Exchange, params: JsonObject): Promise<Outcome> {
  const { engine, principal } = exchange;
  const name = stringParam(params, "name");
  const given = params.arguments === null ? undefined : objectParam(params, "arguments");
  if (engine.options.search) return runThroughSearch(exchange, name, given ?? {});
  return runEntry(exchange, engine.catalog.tool(name, principal), given);
}

async function runThroughSearch(exchange: Exchange, name: string, given: JsonObject): Promise<Outcome> {
  const step = await (await import("../listing/search.js")).resolveCall(
    exchange.engine,
    exchange.principal,
    name,
    given,
  );
  return "tool" in step ? runEntry(exchange, step.tool, step.given) : { ...step };
}

async function runEntry(exchange: Exchange, tool: ToolEntry, given: unknown): Promise<Outcome> {
  const { engine, revision } = exchange;
  if (tool.task?.required) requireTasks(exchange, tool.name);
  if (tool.hints.includes("long-running") && exchange.allowsTasks) {
    const made = await (await exchange.connection.dispatcher.tasks()).call(tool, given, exchange);
    return "task" in made ? { ...made.task, [IS_TASK]: true } : { ...made.result };
  }
  const result = await callTool(engine, tool, given, exchange);
  result.content = result.content.map((block) => contentFor(revision, block));
  return result as unknown as JsonObject;
}

function runResource(exchange: Exchange, params: JsonObject): Promise<Outcome> {
  return readResource(exchange.engine, stringParam(params, "uri"), exchange);
}

async function runPrompt(exchange: Exchange, params: JsonObject): Promise<Outcome> {
  const { engine, revision } = exchange;
  const entry = engine.catalog.prompt(stringParam(params, "name"), exchange.principal);
  const { description, messages } = await getPrompt(engine, entry, objectParam(params, "arguments"), exchange);
  return {
    description,
    messages: messages.map(({ role, content }) => ({ role, content: contentFor(revision, content) })),
  };
}

async function runCompletion(exchange: Exchange, params: JsonObject): Promise<Outcome> {
  const { engine } = exchange;
  const reference = objectParam(params, "ref") ?? {};
  const argument = objectParam(params, "argument") ?? {};
  const entry =
    reference.type === "ref/prompt"
      ? engine.catalog.prompt(stringParam(reference, "name"), exchange.principal)
      : engine.catalog.resources.find(({ uri }) => reference.type === "ref/resource" && uri === reference.uri);
  if (!entry) throw invalidParams(`"ref" names no prompt or resource of this server: ${preview(reference, 300)}.`);
  const known = objectParam(params, "context")?.arguments;
  const request = {
    argument: stringParam(argument, "name"),
    value: stringParam(argument, "value"),
    arguments: Object.fromEntries(
      Object.entries(isObject(known) ? known : {}).filter(
        (pair): pair is [string, string] => typeof pair[1] === "string",
      ),
    ),
  };
  return { completion: await complete(engine, entry, request, exchange) };
}
