import type { ServerDefinition } from "../contract/definition.js";
import type { Environment } from "../contract/flags.js";
import { Catalog } from "./catalog.js";
import { Emitter } from "./emitter.js";
import { Lifecycle } from "./lifecycle.js";
import { Log, type LogOutput } from "./log.js";
import { Modules } from "./modules.js";
import { type CoreOptions, DEFAULT_LIMITS, type CoreLimits } from "./options.js";
import { Secrets } from "./secrets.js";
import { Services } from "./services.js";
import { Sessions } from "./sessions.js";
import { Settings } from "./settings.js";
import type { CallRecord } from "./call-record.js";

/** What all calls of one server share. Whoever needs some of it takes a `Pick`. */
export interface Core {
  readonly definition: ServerDefinition;
  readonly env: Environment;
  readonly limits: CoreLimits;
  readonly catalog: Catalog;
  readonly settings: Settings;
  readonly secrets: Secrets;
  readonly log: Log;
  readonly modules: Modules;
  readonly services: Services;
  readonly sessions: Sessions;
  readonly lifecycle: Lifecycle;
  /** A resource changed. `origin` names the process in which it did, if that is another. */
  readonly changes: Emitter<{ uri: string; origin?: string }>;
  /** A call of a tool, resource or prompt ended. */
  readonly records: Emitter<CallRecord>;
}

export function createCore(
  definition: ServerDefinition,
  options: CoreOptions,
  env: Environment,
  openLog: (env: Environment) => LogOutput,
): Core {
  const limits = { ...DEFAULT_LIMITS, ...options.limits };
  const secrets = new Secrets();
  const catalog = new Catalog(definition, options, env);
  if (options.requireSession) catalog.checkSessionsCanOpen();
  const settings = new Settings(
    definition,
    { given: options.config ?? {}, env, groups: [...catalog.groups.keys()] },
    secrets,
  );
  const log = new Log(env, secrets, openLog, limits.maxLogBytes);
  for (const name of settings.shortSecrets)
    log.write("warn", "setting.short-secret", { name, message: "Ordinary text that holds this value is masked too." });
  const services = new Services((owner) => settings.configFor(owner), log);
  const sessions = new Sessions(limits, log);
  return {
    definition,
    env,
    limits,
    catalog,
    settings,
    secrets,
    log,
    modules: new Modules(),
    services,
    sessions,
    lifecycle: new Lifecycle(sessions, services, log),
    changes: new Emitter(),
    records: new Emitter(),
  };
}
