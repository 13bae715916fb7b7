// `ctx.workers` and `ctx.spawn`. The pool itself is loaded at first use.
import type { ChildProcess } from "node:child_process";
import type { Duplex } from "node:stream";
import type { WorkerEntry, WorkerModule } from "../contract/definition.js";
import type { Core } from "../core/core.js";
import type { OwnedOptions } from "./owned-process.js";
import type { CallPlugin } from "../core/pipeline/plugin.js";
import { SANDBOX } from "../sandbox/access.js";
import type { Sandbox } from "../sandbox/sandbox.js";
import type { Call } from "../core/pipeline/call.js";

/** One pool, as the calling session sees it. */
export interface Worker {
  /** Sends one request to the session's own worker, under the call's deadline. It is never sent twice. */
  call<Result = unknown>(method: string, params?: object): Promise<Result>;
  /** Ends the session's worker and closes its breaker. With `replace`, a new one starts at once. */
  kill(options?: { replace?: boolean }): Promise<KillOutcome>;
  status(): Promise<PoolStatus>;
}

export interface KillOutcome {
  killed: boolean;
  /** The worker had not finished starting. */
  wasStarting: boolean;
  /** Losses that the session had not been told of. */
  notices: string[];
}

export interface PoolStatus {
  spares: number;
  max: number;
  shared: boolean;
  workers: WorkerStatus[];
}

export interface WorkerStatus {
  id: number;
  pid: number | undefined;
  /** The id of its session. A spare has none, and a shared worker has "shared". */
  session: string | undefined;
  isMine: boolean;
  /** What the worker last sent in `status` notifications. */
  details: Readonly<Record<string, unknown>>;
}

/** How to get one worker: a program to start, or a stream to a process that is not the server's to kill. */
export type WorkerLaunch =
  | {
      command: readonly string[];
      env?: OwnedOptions["env"];
      /** Absolute paths that it gets if it is confined. The default is to read the `cacheFolder`. */
      sandbox?: { read?: readonly string[]; write?: readonly string[] };
    }
  | { stream: Duplex };

/** What a worker's `setup` returns. Each member replaces the spec's. */
export interface WorkerPlan {
  spares?: number;
  max?: number;
  idle?: number;
  shared?: boolean;
  /** Called for each new worker. A `ToolError` reaches the client. `confined` is given for one in the sandbox. */
  launch?: (confined?: { root: string | undefined }) => WorkerLaunch | Promise<WorkerLaunch>;
  /** Gets the members of each `status` notification, from any worker. */
  onStatus?: (sent: WorkerStatus["details"]) => void;
  /** Called at each crash of a session's worker, with its last details. True keeps the crash from the breaker's count. */
  excusesCrash?: (details: WorkerStatus["details"]) => boolean;
}

export interface WorkerSetupContext {
  /** The folder of the worker's `files`, or else of its spec file. */
  folder: string;
  /** A folder of the user's that lasts from run to run, for what is slow to make. */
  cacheFolder: string;
  spawn: Spawn;
  /** Writes to the operator's log. */
  warn: (message: string) => void;
}

export type WorkerSetup<Config = unknown> = (
  config: Config,
  context: WorkerSetupContext,
) => WorkerPlan | Promise<WorkerPlan>;

/** Starts a program, with no shell. `kill()` ends all that it started too, and none of it outlives the server. */
export type Spawn = (
  command: readonly string[],
  options?: Omit<OwnedOptions, "serialization" | "confinement">,
) => Promise<ChildProcess>;

/** Spares start after the client's first requests have been answered. */
const WARM_UP_DELAY_MS = 100;

export interface PoolParts extends Pick<Core, "definition" | "env" | "settings" | "limits" | "log" | "lifecycle"> {
  /** Where workers start. */
  cwd: string | undefined;
  sandbox: Sandbox | undefined;
}

export function workerPools(
  core: Omit<PoolParts, "cwd" | "sandbox"> & Pick<Core, "modules" | "catalog">,
  cwd: string | undefined,
  loadSandbox?: () => Promise<Sandbox>,
): CallPlugin & { warm: () => void } {
  const entries = core.definition.workers ?? [];
  const poolOf = core.modules.loader(async (module: WorkerModule, entry: WorkerEntry) =>
    (await import("./index.js")).createPool({ ...core, cwd, sandbox: await loadSandbox?.() }, entry, module),
  );
  const handle = (call: Call, entry: WorkerEntry): Worker => ({
    call: async (method, params) => (await poolOf(entry)).call(call, method, params) as Promise<never>,
    kill: async (options) => (await poolOf(entry)).kill(call, options?.replace === true),
    status: async () => (await poolOf(entry)).status(call.session),
  });

  const warmOne = (entry: WorkerEntry): void => {
    if (!core.lifecycle.isClosing)
      poolOf(entry).catch((error: unknown) => core.log.failure("worker.setup-failed", error));
  };
  return {
    async context() {
      const sandbox = await loadSandbox?.();
      return {
        workers: (call, owner) =>
          Object.fromEntries(
            entries.flatMap((entry) => (entry.owner === owner ? [[entry.name, handle(call, entry)]] : [])),
          ),
        spawn(call) {
          const spawn: Spawn = async (command, options) =>
            (await import("./index.js")).spawnFor(core, call, command, options);
          return sandbox ? Object.assign(spawn, { [SANDBOX]: { sandbox, call } }) : spawn;
        },
      };
    },
    warm() {
      const served = entries.filter((entry) => core.catalog.isInServedGroup(entry));
      if (served.length > 0) setTimeout(() => served.forEach(warmOne), WARM_UP_DELAY_MS).unref();
    },
  };
}
