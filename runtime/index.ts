// What handlers import, as `toolwright/runtime`.
export type { Principal } from "./contract/principal.js";
export type { LogLevel } from "./core/caller.js";
export type { CompletionRequest } from "./core/pipeline/completion.js";
export { audio, type Content, embed, image, link, type Result, result, text } from "./contract/content.js";
export type { Context, ReadOnlyContext } from "./backends/context.js";
export type { Database, Queryable } from "./contract/database.js";
export type { FormField } from "./core/pipeline/forms.js";
export type { PromptBody, PromptMessage } from "./core/pipeline/prompts.js";
export type { Sample, SampleRequest } from "./core/pipeline/questions.js";
export type { ResourceBody } from "./core/pipeline/resources.js";
export type { Worker, WorkerSetup } from "./pool/workers.js";
export { ToolError } from "./contract/errors.js";
export type { PageFunction } from "./contract/page-function.js";
export type { Session } from "./core/session.js";
export type { ReadOnlyWorkspace, Workspace } from "./sandbox/workspace.js";
