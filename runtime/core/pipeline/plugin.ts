import type { ToolResult } from "../../contract/content.js";
import type { ToolEntry, ToolModule } from "../../contract/definition.js";
import type { Awaitable } from "../../contract/lazy.js";
import type { ContextMembers } from "./context.js";
import type { Stage } from "./stage.js";

/** Asked once for each tool, at its first call. A tool that gets no stage pays nothing. */
export type StageFor<Reply> = (tool: ToolEntry, module: ToolModule) => Awaitable<Stage<Reply> | false | undefined>;

/** The places in a tool's pipeline, in their order. At each, plug-ins come in the order of their list. */
export interface Stages {
  /** `call.input` is as the client sent it. */
  input?: StageFor<ToolResult>;
  /** The input is valid, and the session has been chosen. */
  session?: StageFor<ToolResult>;
  /** The deadline runs and paths are resolved. `next` gives the checked result. */
  result?: StageFor<ToolResult>;
  /** `next` runs the handler, and gives what that returned. */
  handler?: StageFor<unknown>;
}

/** What a feature can add to calls, whatever they came by. */
export interface CallPlugin {
  stages?: Stages;
  /** More members of `ctx`. It is asked before the first call. */
  context?: () => Awaitable<ContextMembers>;
}
