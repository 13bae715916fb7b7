// The pipeline: every call of a tool takes this path, whatever it came by.
import type { ToolResult } from "../../contract/content.js";
import type { ToolEntry, ToolModule } from "../../contract/definition.js";
import { Call } from "./call.js";
import type { Caller } from "../caller.js";
import { invoke, type PipelineParts, prepare } from "./invoke.js";
import { maskReply } from "./masking.js";
import { type CallPlugin, outerStages, type StageFor, type Stages } from "./plugin.js";

import { authorised, resolvePaths, startDeadline } from "./guards.js";
import { acceptInput, takeArgument } from "./input.js";
import { record } from "./record.js";
import { chooseSession } from "./choose-session.js";
import { settleTool } from "./settle.js";
import { compose, type Next, type Stage } from "./stage.js";
import { shapeResult } from "./tool-result.js";

export type CallTool = (tool: ToolEntry, given: unknown, caller: Caller) => Promise<ToolResult>;

export function toolCaller(parts: PipelineParts, plugins: readonly CallPlugin[]): CallTool {
  const { catalog, modules, records, secrets, log } = parts;
  const load = modules.loader((module: ToolModule, tool: ToolEntry) => pipelineOf(parts, plugins, tool, module));
  const loaded = new Map<unknown, Next>();
  const loadAndRun: Next = async (call) => {
    const next = await load(call.entry as ToolEntry);
    loaded.set(call.entry, next);
    return next(call);
  };
  // These need none of the tool's code, so a caller who is refused loads nothing.
  const run = compose(
    [...outerStages<ToolResult>(plugins), record(records), maskReply(secrets), settleTool(log), authorised],
    (call) => (loaded.get(call.entry) ?? loadAndRun)(call),
  );
  return (tool, given, caller) => {
    // This throws for a tool that is off, however the caller came by its entry.
    if (!catalog.tools.has(tool.name)) catalog.tool(tool.name);
    return run(new Call(parts, caller, "tool", tool, given ?? {}));
  };
}

async function pipelineOf(
  parts: PipelineParts,
  plugins: readonly CallPlugin[],
  tool: ToolEntry,
  module: ToolModule,
): Promise<Next> {
  const added = <Reply>(
    at: (stages: Stages) => StageFor<Reply> | undefined,
  ): Promise<(Stage<Reply> | false | undefined)[]> =>
    Promise.all(plugins.map(async ({ stages = {} }) => at(stages)?.(tool, module)));
  const loaded = await prepare(module);
  const isStateful = parts.catalog.isStateful(tool);
  const around = await Promise.all(plugins.map(async ({ stages }) => stages?.around?.(tool, loaded, parts)));
  const handle = compose([...around, ...(await added((stages) => stages.handler))], invoke(parts, module));
  return compose(
    [
      isStateful && takeArgument("session"),
      ...(await added((stages) => stages.input)),
      acceptInput(loaded, !parts.definition.strictArguments),
      isStateful && chooseSession(parts, tool),
      ...(await added((stages) => stages.session)),
      startDeadline(loaded),
      resolvePaths(loaded, parts.guardPaths),
      ...(await added((stages) => stages.result)),
    ],
    (call) => handle(call).then((returned) => shapeResult(loaded, returned, call.hasTakenEffect)),
  );
}
