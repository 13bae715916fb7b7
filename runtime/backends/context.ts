// `ctx` as a backend or a handler has it: the core's members, and those that plug-ins add.
import type { Database } from "../contract/database.js";
import type { CoreContext } from "../core/pipeline/context.js";
import type { Spawn, Worker } from "../pool/workers.js";
import type { ReadOnlyWorkspace, Workspace } from "../sandbox/workspace.js";

/** The `ctx` of a read-only tool, a resource or a prompt. */
export interface ReadOnlyContext<
  Config = unknown,
  Services = unknown,
  Workers extends string = never,
  Databases extends string = never,
> extends CoreContext<Config, Services> {
  readonly workspace: ReadOnlyWorkspace;
  /** The pools under `workers`, by name. */
  readonly workers: { readonly [Name in Workers]: Worker };
  /** The `databases`, by name. Where the call is read-only, so is each transaction. */
  readonly databases: { readonly [Name in Databases]: Database };
  readonly spawn: Spawn;
  /** The bytes that this call may put before a model, if there is a bound. A larger result is cut. */
  readonly maxResult: number | undefined;
  /** An access token from one of the `credentials`. Ask to `refresh` it once a service has refused it. */
  readonly token: (credential: string, options?: { refresh?: boolean }) => Promise<string>;
  /** With `task: { start: manual }`, the call becomes a task here, if its request allows that. */
  readonly startTask: () => Promise<void>;
}

/** The `ctx` of a tool that may change things. */
export interface Context<
  Config = unknown,
  Services = unknown,
  Workers extends string = never,
  Databases extends string = never,
> extends ReadOnlyContext<Config, Services, Workers, Databases> {
  readonly workspace: Workspace;
}
