// The one place that puts a server together, and so the one that knows every feature.
import type { ServerDefinition } from "./contract/definition.js";
import type { FlagSet } from "./contract/flags.js";
import { lazy } from "./contract/lazy.js";
import type { Calls } from "./core/pipeline/calls.js";
import { type Core, createCore } from "./core/core.js";
import { Lists } from "./core/lists.js";
import type { CoreOptions, CoreLimits } from "./core/options.js";
import { auditHook, auditLog } from "./features/audit/index.js";
import { type AuthOptions, auth, authFlags } from "./features/auth/index.js";
import { type CompatOptions, compat, compatFlags } from "./features/compat/index.js";
import { type ConfirmationOptions, confirmation, confirmationFlags } from "./features/confirmation/index.js";
import { credentials } from "./features/credentials/index.js";
import { databases } from "./features/databases/index.js";
import { fieldAliases } from "./features/field-aliases/index.js";
import { type MetricsOptions, metrics, metricsFlags } from "./features/metrics/index.js";
import { middleware } from "./features/middleware/index.js";
import { outputFiles } from "./features/output-files/index.js";
import { type RateLimitOptions, rateLimit, rateLimitFlags } from "./features/rate-limit/index.js";
import { type ReplicaOptions, replicaFlags, replicas } from "./features/replicas/index.js";
import { type ResultOptions, type ResultsPlugin, resultFlags, results } from "./features/results/index.js";
import type { ResultLimits } from "./features/results/store.js";
import { type SandboxOptions, type SandboxPlugin, sandbox, sandboxFlags } from "./features/sandbox/index.js";
import { type SearchOptions, search, searchFlags } from "./features/search/index.js";
import type { DevPlugin } from "./features/dev/index.js";
import { publicSite, type SiteOptions, site, siteFlags } from "./features/site/index.js";
import { taskFlags, tasks } from "./features/tasks/index.js";
import type { TaskLimits } from "./features/tasks/task.js";
import { type TracingOptions, tracing, tracingFlags } from "./features/tracing/index.js";
import { type WorkspaceOptions, workspace, workspaceFlags } from "./features/workspace/index.js";
import { workerPools } from "./pool/workers.js";
import { Dispatcher } from "./protocol/dispatcher.js";
import type { HttpOptions } from "./protocol/http/types.js";
import type { Plugin } from "./protocol/http/plugin.js";
import { openLogOutput } from "./system/log-output.js";
import { Host } from "./transports/host.js";

export interface Limits extends CoreLimits, TaskLimits, ResultLimits {}

/** What the operator chooses. Each has a flag; a program that embeds the server passes them itself. */
export interface ServerOptions<Config = Record<string, unknown>>
  extends CoreOptions<Config>,
    HttpOptions,
    WorkspaceOptions,
    SandboxOptions,
    ConfirmationOptions,
    CompatOptions,
    SearchOptions,
    ResultOptions,
    SiteOptions,
    AuthOptions,
    RateLimitOptions,
    MetricsOptions,
    ReplicaOptions,
    TracingOptions {
  limits?: Partial<Limits>;
}

export const FEATURE_FLAGS: readonly FlagSet<ServerOptions>[] = [
  workspaceFlags,
  sandboxFlags,
  confirmationFlags,
  compatFlags,
  searchFlags,
  resultFlags,
  siteFlags,
  authFlags,
  rateLimitFlags,
  metricsFlags,
  replicaFlags,
  taskFlags,
  tracingFlags,
];

/** A server with no front end yet. */
export interface Assembly extends Core {
  readonly plugins: readonly Plugin[];
  readonly lists: Lists;
  readonly results: ResultsPlugin;
  readonly calls: () => Promise<Calls>;
  /** Starts spare workers, for a front end that is going to stay. */
  readonly warm: () => void;
  /** Rejects if the server must not take clients. */
  readonly ready: (() => Promise<void>) | undefined;
}

/** `dev` is given by a server that runs behind `toolwright dev`, and `front` by a front end with needs of its own. */
export function assemble(
  definition: ServerDefinition,
  options: ServerOptions = {},
  dev?: DevPlugin,
  front: Plugin = {},
): Assembly {
  const core = createCore(definition, options, options.env ?? process.env, openLogOutput);
  const calls = lazy(async () => {
    const [{ createCalls }, { guardPaths }] = await Promise.all([import("./core/pipeline/calls.js"), files.load()]);
    return createCalls(core, plugins, guardPaths);
  });
  const files = workspace(core, options, async () => confined.load?.());
  const confined: SandboxPlugin = sandbox(core, options, files.root);
  const pools = workerPools(core, files.root?.path, confined.load);
  const shared = replicas(core, options);
  const bounded = results(core, options, shared.results);
  // Wherever two plug-ins meet, the earlier one acts first.
  const plugins: Plugin[] = [
    dev ?? {},
    files,
    pools,
    confined,
    tracing(core, options),
    auditLog(core),
    auditHook(core),
    publicSite(core, options, dev),
    auth(core, options),
    rateLimit(options),
    metrics(core, options, shared.probes),
    shared,
    fieldAliases(),
    outputFiles(core, files.load),
    search(options, bounded.reader),
    bounded,
    compat(core, options),
    front,
    middleware(core),
    confirmation(options),
    credentials(core),
    databases(core),
    tasks(core, options, calls, shared.taskStore),
    site(core, options, dev),
  ];
  return {
    ...core,
    plugins,
    lists: new Lists(core, plugins),
    results: bounded,
    calls,
    warm: pools.warm,
    ready: confined.ready,
  };
}

/** The protocol and its transports, around an assembly. */
export function hostOf(assembly: Assembly, options: HttpOptions = {}): Host {
  return new Host(new Dispatcher(assembly), assembly, options, assembly.warm);
}
