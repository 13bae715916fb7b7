// What generated code stands on. It changes with the compiler, and is no public API.
import type { ServerDefinition } from "../core/definition.js";
import { Engine } from "../core/engine.js";
import type { ServerOptions } from "../core/options.js";
import { Host, type Server } from "../transports/server.js";

export { main } from "../cli/main.js";
export type {
  AnyHandler,
  EmbeddedFile,
  Lazy,
  Listing,
  PromptModule,
  ResourceModule,
  ServerDefinition,
  Setup,
  ToolModule,
  Validators,
} from "../core/definition.js";
export type { Validator } from "../schema/types.js";
export type { Server, ServerOptions };

export function serve(definition: ServerDefinition, options?: ServerOptions): Server {
  return new Host(new Engine(definition, options));
}
