// The methods that need the call pipeline. A server loads them at its first call, and lists without them.
import { complete } from "../core/completion.js";
import { getPrompt } from "../core/prompts.js";
import { findResource, guardsOf, readResource } from "../core/resources.js";
import { callTool } from "../core/tools.js";
import type { ToolEntry } from "../contract/definition.js";
import { RpcCode, RpcError } from "../contract/errors.js";
import { isObject, type JsonObject, preview } from "../contract/json.js";
import { authorise, mayUse } from "../core/scopes.js";
import { type Exchange, IS_TASK, type Outcome } from "./exchange.js";
import { invalidParams, objectParam, stringParam } from "./messages.js";
import { contentFor } from "./revisions.js";
import { requireTasks } from "./task-methods.js";

export { callTool };
export { listen } from "./listen.js";

const MAX_SUBSCRIPTIONS = 10_000;

export function runTool(exchange: Exchange, params: JsonObject): Promise<Outcome> {
  const { engine, principal } = exchange;
  const name = stringParam(params, "name");
  const given = params.arguments === null ? undefined : objectParam(params, "arguments");
  if (engine.options.search) return runThroughSearch(exchange, name, given ?? {});
  return runEntry(exchange, engine.catalog.tool(name, principal), given);
}

async function runThroughSearch(exchange: Exchange, name: string, given: JsonObject): Promise<Outcome> {
  const step = await (await import("../features/search/search.js")).resolveCall(
    exchange.engine,
    exchange.principal,
    name,
    given,
  );
  return "tool" in step ? runEntry(exchange, step.tool, step.given) : { ...step };
}

async function runEntry(exchange: Exchange, tool: ToolEntry, given: unknown): Promise<Outcome> {
  const { engine, revision } = exchange;
  // A caller who lacks a scope is told that first, by the pipeline.
  if (tool.task?.required && mayUse(exchange.principal, tool)) requireTasks(exchange, tool.name);
  if (tool.hints.includes("long-running") && exchange.allowsTasks) {
    const made = await (await exchange.connection.dispatcher.tasks()).call(tool, given, exchange);
    return "task" in made ? { ...made.task, [IS_TASK]: true } : { ...made.result };
  }
  const result = await callTool(engine, tool, given, exchange);
  result.content = result.content.map((block) => contentFor(revision, block));
  return result as unknown as JsonObject;
}

export function runResource(exchange: Exchange, params: JsonObject): Promise<Outcome> {
  return readResource(exchange.engine, stringParam(params, "uri"), exchange);
}

export async function runPrompt(exchange: Exchange, params: JsonObject): Promise<Outcome> {
  const { engine, revision } = exchange;
  const entry = engine.catalog.prompt(stringParam(params, "name"), exchange.principal);
  const { description, messages } = await getPrompt(engine, entry, objectParam(params, "arguments"), exchange);
  return {
    description,
    messages: messages.map(({ role, content }) => ({ role, content: contentFor(revision, content) })),
  };
}

export async function runCompletion(exchange: Exchange, params: JsonObject): Promise<Outcome> {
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

export async function subscribe({ engine, connection, principal }: Exchange, params: JsonObject): Promise<Outcome> {
  const uri = stringParam(params, "uri");
  findResource(engine, uri);
  for (const entry of guardsOf(engine, uri)) authorise(principal, entry);
  if (connection.subscriptions.size >= MAX_SUBSCRIPTIONS && !connection.subscriptions.has(uri))
    throw new RpcError(RpcCode.busy, `A session can subscribe to at most ${MAX_SUBSCRIPTIONS} resources.`);
  connection.subscribe(uri);
  return {};
}
