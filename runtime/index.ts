// What handlers import, as `toolwright/runtime`.
export type { LogLevel, Principal } from "./call/caller.js";
export type { CompletionRequest } from "./call/completion.js";
export { audio, type Content, embed, image, link, type Result, result, text } from "./call/content.js";
export type { Context, ReadOnlyContext } from "./call/context.js";
export type { FormField } from "./call/forms.js";
export type { PromptBody, PromptMessage } from "./call/prompts.js";
export type { Sample, SampleRequest } from "./call/questions.js";
export type { ResourceBody } from "./call/resources.js";
export type { Worker, WorkerSetup } from "./call/workers.js";
export { ToolError } from "./core/errors.js";
export type { Session } from "./core/session.js";
export type { ReadOnlyWorkspace, Workspace } from "./sandbox/workspace.js";
