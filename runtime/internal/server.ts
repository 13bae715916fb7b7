// What generated code stands on. It changes with the compiler, and is no public API.
import type { Result } from "../contract/content.js";
import type { CompletionRequest } from "../core/pipeline/completion.js";
import type { PromptBody } from "../core/pipeline/prompts.js";
import type { ResourceBody } from "../core/pipeline/resources.js";
import type { ServerDefinition } from "../contract/definition.js";
import { refuseRounded } from "../features/rounded-input/index.js";
import { assemble, hostOf, type ServerOptions } from "../server.js";
import type { Server } from "../transports/host.js";

export type { Context, ReadOnlyContext } from "../backends/context.js";
export type { DatabasesModule } from "../contract/database.js";
export type { Audit } from "../features/audit/auditor.js";
export type { Authenticate } from "../features/auth/authenticate.js";
export type { Middleware, MiddlewareCall } from "../features/middleware/stage.js";
export { main } from "../shell/main.js";
export type {
  AnyHandler,
  CommandTable,
  EmbeddedFile,
  Hook,
  Lazy,
  Listing,
  PackedFiles,
  PromptModule,
  ResourceModule,
  ServerDefinition,
  Setup,
  ToolModule,
  UpstreamModule,
  Validators,
  WorkerModule,
} from "../contract/definition.js";
export { type Loaders, withLoaders } from "../contract/loaders.js";
export type { Validator } from "../contract/schema/types.js";
export type { Server, ServerOptions };

type Handler<Input, Returned, Ctx> = (input: Input, ctx: Ctx) => Returned | Promise<Returned>;

export type ToolHandler<Input, Output, Ctx> = Handler<Input, Output | Result<Output>, Ctx>;
export type ResourceHandler<Input, Ctx> = Handler<Input, ResourceBody, Ctx>;
export type PromptHandler<Input, Ctx> = Handler<Input, PromptBody, Ctx>;
export type Completer<Input, Ctx> = Handler<
  CompletionRequest<keyof Input & string>,
  readonly string[] | undefined,
  Ctx
>;
export type ServicesOf<Made extends (config: never) => unknown> = Awaited<ReturnType<Made>>;

export function serve(definition: ServerDefinition, options?: ServerOptions): Server {
  return hostOf(assemble(definition, options, undefined, refuseRounded(false)), options);
}
