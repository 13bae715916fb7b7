import type { CallOutcome } from "./audit.js";
import { type ServerRoot, serverRoot } from "../sandbox/roots.js";
import { Catalog } from "./catalog.js";
import type { Entry, ServerDefinition } from "../contract/definition.js";
import { UsageError } from "../contract/errors.js";
import type { JsonObject } from "../contract/json.js";
import { Log } from "./log.js";
import { DEFAULT_LIMITS, type Limits, type ServerOptions } from "./options.js";
import type { Replicas } from "./replicas.js";
import { Secrets } from "./secrets.js";
import { Services } from "./services.js";
import { Sessions } from "./sessions.js";
import { resolveSettings } from "./settings.js";

/** One configured server, with no protocol and no transport: what all of its calls share. */
export class Engine {
  readonly secrets = new Secrets();
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly limits: Limits;
  readonly log: Log;
  readonly catalog: Catalog;
  readonly config: JsonObject;
  readonly root: ServerRoot | undefined;
  readonly token: string | undefined;
  readonly services: Services;
  readonly sessions: Sessions;
  /** Each is told the URI of a resource that changed. */
  readonly changeListeners = new Set<(uri: string) => void>();
  /** The files that `outputFile` wrote and may replace, each with its size and time as they were left. */
  readonly outputFiles = new Map<string, string>();
  /** Each runs once before any handler's code is loaded. Work that only handlers need stays off the start-up path here. */
  readonly beforeHandlers: (() => unknown)[] = [];
  /** Each runs at shutdown, once sessions have ended. */
  readonly closers: (() => unknown)[] = [];
  isClosed = false;
  /** Whether each call writes a line to the log. */
  isAudited: boolean;
  onCall: ((tool: string, outcome: CallOutcome, ms: number) => void) | undefined;
  replicas: Replicas | undefined;
  #prepared: Promise<unknown> | undefined;
  readonly #modules = new Map<Entry<unknown>, Promise<unknown>>();

  constructor(
    readonly definition: ServerDefinition,
    readonly options: ServerOptions = {},
  ) {
    this.env = options.env ?? process.env;
    this.limits = { ...DEFAULT_LIMITS, ...options.limits };
    this.catalog = new Catalog(definition, options, this.env);
    const isGroupOn = (group: string): boolean => this.catalog.groups.has(group);
    this.config = resolveSettings(definition, { given: options.config ?? {}, env: this.env, isGroupOn }, this.secrets);
    this.root = serverRoot(options.workspace, this.env.MCP_PROJECT_ROOT);
    this.token = options.token ?? (this.env.MCP_TOKEN || undefined);
    if (this.token === "") throw new UsageError("The token is empty.");
    if (options.requireSession) this.#checkSessionsCanOpen();
    // Whoever gets a result knows the token already, and masking it there would only spoil files that mention it.
    const unlogged = new Secrets(this.secrets);
    for (const key of [this.token, this.env.MCP_STATE_KEY]) unlogged.add(key ?? "");
    this.log = new Log(this.env, unlogged);
    this.isAudited = this.log.isDebugging || Boolean(this.env.MCP_LOG_FILE);
    this.#warnOfShortSecrets();
    this.services = new Services((owner) => this.configFor(owner), this.log);
    this.sessions = new Sessions(this.limits, this.log);
  }

  /** Tells this process's own subscribers. */
  noteChange(uri: string): void {
    for (const listener of this.changeListeners) listener(uri);
  }

  /** The settings as an include's own code names them. */
  configFor(owner: string | undefined): JsonObject {
    const include = owner === undefined ? undefined : this.definition.includes?.[owner];
    if (!include) return this.config;
    const own = Object.entries(this.config).filter(([name]) => name.startsWith(include.prefix));
    return {
      ...Object.fromEntries(own.map(([name, value]) => [name.slice(include.prefix.length), value])),
      ...include.fixed,
    };
  }

  groupsFor(owner: string | undefined): string[] {
    const prefix = (owner === undefined ? undefined : this.definition.includes?.[owner]?.prefix) ?? "";
    return [...this.catalog.groups.keys()]
      .filter((name) => name.startsWith(prefix))
      .map((name) => name.slice(prefix.length));
  }

  /** An entry's module, made ready by `prepare` once. A failure is not remembered. */
  load<Module, Ready>(entry: Entry<Module>, prepare: (module: Module) => Promise<Ready>): Promise<Ready> {
    let loading = this.#modules.get(entry) as Promise<Ready> | undefined;
    if (loading === undefined) {
      this.#prepared ??= Promise.all(this.beforeHandlers.map((hook) => hook()));
      loading = Promise.all([entry.load(), this.#prepared]).then(([module]) => prepare(module.default));
      this.#modules.set(entry, loading);
      loading.catch(() => this.#modules.delete(entry));
    }
    return loading;
  }

  /** Call this once no call is under way. Sessions end first, since their clean-ups may use the services. */
  async close(): Promise<void> {
    this.isClosed = true;
    await this.sessions.endAll();
    await Promise.all(this.closers.splice(0).map((close) => close()));
    await this.services.dispose();
    this.log.close();
  }

  #warnOfShortSecrets(): void {
    for (const { name, secret } of this.definition.settings) {
      const value = this.config[name];
      if (!secret || typeof value !== "string" || value.length >= Secrets.SHORTEST_DISTINCT) continue;
      this.log.write("warn", "setting.short-secret", {
        name,
        message: "Ordinary text that holds this value is masked too.",
      });
    }
  }

  #checkSessionsCanOpen(): void {
    const stateful = [...this.catalog.tools.values()].find((tool) => this.catalog.isStateful(tool));
    if (stateful && this.catalog.sessionOpeners.length === 0) {
      throw new UsageError(
        `With --require-session, "${stateful.name}" needs a session handle, but no served tool has opensSession.`,
      );
    }
  }
}
