// What generated code stands on. It changes with the compiler, and is no public API.
import type { Result } from "../call/content.js";
import type { CompletionRequest } from "../call/completion.js";
import type { PromptBody } from "../call/prompts.js";
import type { ResourceBody } from "../call/resources.js";
import type { ServerDefinition } from "../core/definition.js";
import { Engine } from "../core/engine.js";
import type { ServerOptions } from "../core/options.js";
import { Host, type Server } from "../transports/server.js";

export type { Context, ReadOnlyContext } from "../call/context.js";
export { main } from "../cli/main.js";
export type {
  AnyHandler,
  CommandTable,
  EmbeddedFile,
  Lazy,
  Listing,
  PromptModule,
  ResourceModule,
  ServerDefinition,
  Setup,
  ToolModule,
  Validators,
  WorkerModule,
} from "../core/definition.js";
export type { Validator } from "../schema/types.js";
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
  return new Host(new Engine(definition, options));
}
