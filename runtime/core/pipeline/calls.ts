// All that a front end can call. A server loads this at its first call, and lists without it.
import type { Entry, PromptEntry, PromptModule, ResourceModule } from "../../contract/definition.js";
import type { Caller } from "../caller.js";
import { type CompletionRequest, complete } from "./completion.js";
import { contextMaker } from "./context.js";
import type { Core } from "../core.js";
import { lookUpWith } from "./lookup.js";
import type { CallPlugin } from "./plugin.js";
import { getPrompt } from "./prompts.js";
import { readResource } from "./resources.js";
import type { PathGuard } from "./guards.js";
import { type CallTool, toolCaller } from "./tools.js";

export interface Calls {
  tool: CallTool;
  resource(uri: string, caller: Caller): ReturnType<typeof readResource>;
  prompt(entry: PromptEntry, given: unknown, caller: Caller): ReturnType<typeof getPrompt>;
  complete(
    entry: Entry<PromptModule | ResourceModule>,
    request: CompletionRequest,
    caller: Caller,
  ): ReturnType<typeof complete>;
}

/** `guardPaths` is no plug-in, so that no server can be put together without it. */
export async function createCalls(core: Core, plugins: readonly CallPlugin[], guardPaths: PathGuard): Promise<Calls> {
  const members = await Promise.all(plugins.map(async ({ context }) => context?.() ?? {}));
  const parts = { ...core, guardPaths, makeContext: contextMaker(core, members) };
  const lookUp = lookUpWith(parts, plugins);
  return {
    tool: toolCaller(parts, plugins),
    resource: (uri, caller) => readResource(lookUp, core.catalog, uri, caller),
    prompt: (entry, given, caller) => getPrompt(lookUp, entry, given, caller),
    complete: (entry, request, caller) => complete(lookUp, entry, request, caller),
  };
}
