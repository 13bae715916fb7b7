import type { ToolResult } from "../../contract/content.js";
import type { Entry, ToolEntry, ToolModule } from "../../contract/definition.js";
import type { Awaitable } from "../../contract/lazy.js";
import type { ContextMembers } from "./context.js";
import type { PipelineParts } from "./invoke.js";
import type { Loaded, Stage } from "./stage.js";

/** Asked once for each tool, at its first call. A tool that gets no stage pays nothing. */
export type StageFor<Reply> = (tool: ToolEntry, module: ToolModule) => Awaitable<Stage<Reply> | false | undefined>;

/** The places in a tool's pipeline, in their order. At each, plug-ins come in the order of their list. */
export interface Stages {
  /** Around every call of a tool, resource or prompt, before its code is loaded. `next` gives the masked reply. */
  outer?: Stage<object>;
  /** `call.input` is as the client sent it. */
  input?: StageFor<ToolResult>;
  /** The input is valid, and the session has been chosen. */
  session?: StageFor<ToolResult>;
  /** The deadline runs and paths are resolved. `next` gives the checked result. */
  result?: StageFor<ToolResult>;
  /** For resources and prompts too. `next` gives what the handler returned. */
  around?: (entry: Entry<unknown>, loaded: Loaded, parts: PipelineParts) => Awaitable<Stage<unknown> | undefined>;
  /** The same for tools alone, and nearest to the handler. */
  handler?: StageFor<unknown>;
}

/** What a feature can add to calls, whatever they came by. */
export interface CallPlugin {
  stages?: Stages;
  /** More members of `ctx`. It is asked before the first call. */
  context?: () => Awaitable<ContextMembers>;
}

export function outerStages<Reply>(plugins: readonly CallPlugin[]): Stage<Reply>[] {
  return plugins.flatMap(({ stages }) => (stages?.outer as Stage<Reply> | undefined) ?? []);
}
