import type { JsonObject } from "../contract/json.js";
import type { Principal } from "../contract/principal.js";
import type { Calls } from "../core/pipeline/calls.js";
import type { Core } from "../core/core.js";
import type { Lists } from "../core/lists.js";
import type { SessionState } from "../core/session.js";
import { Connection } from "./connection.js";
import type { Method, Opening, ProtocolPlugin } from "./plugin.js";
import { META } from "./revisions.js";

/** What the protocol uses of a server. */
export interface ProtocolParts
  extends Pick<Core, "definition" | "env" | "catalog" | "limits" | "log" | "sessions" | "changes"> {
  readonly lists: Lists;
  readonly calls: () => Promise<Calls>;
  readonly plugins: readonly ProtocolPlugin[];
}

const SLOW_DRAIN_MS = 2000;

const runOwnMethod: Method = (exchange, params) => exchange.runOwnMethod(params);

/** The protocol's face of a server. Transports get their connections here. */
export class Dispatcher {
  readonly connections = new Set<Connection>();
  readonly serverInfo: JsonObject;
  /** The members that close each complete result under 2026-07-28, serialised once. */
  readonly completeMembers: string;
  /** Callers need credentials, so nothing may be cached for all of them. */
  readonly isAuthenticated: boolean;
  isStopping = false;
  readonly #methods = new Map<string, Method>();
  #requests = 0;
  #onDrained: (() => void) | undefined;
  #draining: Promise<void> | undefined;
  #calls: Calls | undefined;

  constructor(readonly parts: ProtocolParts) {
    const { name, title, version } = parts.definition;
    this.serverInfo = { name, title, version };
    const members = { resultType: "complete", _meta: { [META.serverInfo]: this.serverInfo } };
    this.completeMembers = JSON.stringify(members).slice(1, -1);
    this.isAuthenticated = parts.plugins.some((plugin) => plugin.authenticates);
    parts.log.conceal(parts.env.MCP_STATE_KEY);
    for (const [method, stage] of parts.plugins.toReversed().flatMap(({ methods = {} }) => Object.entries(methods))) {
      const next = this.method(method);
      this.#methods.set(method, (exchange, params) => stage(exchange, params, next));
    }
  }

  /** With the plug-ins' stages around it. */
  method(name: string): Method {
    return this.#methods.get(name) ?? runOwnMethod;
  }

  withCalls<T>(use: (calls: Calls) => Promise<T>): Promise<T> {
    return this.#calls ? use(this.#calls) : this.parts.calls().then((calls) => use((this.#calls = calls)));
  }

  /** A transport calls this before it takes clients. It throws if a plug-in objects. */
  open(opening: Opening): void {
    for (const plugin of this.parts.plugins) plugin.opening?.(opening);
    const { sessions } = this.parts;
    sessions.hasOneClient = opening.transport === "stdio" && sessions.hasOneClient !== false;
  }

  connect(principal: Principal, session: SessionState | undefined): Connection {
    const connection = new Connection(this, principal, session);
    this.connections.add(connection);
    return connection;
  }

  /** A client whose session lasts as long as its connection. */
  connectStream(principal: Principal): Connection {
    return this.connect(principal, this.parts.sessions.forConnection(principal.id));
  }

  requestBegan(): void {
    this.#requests++;
  }

  requestEnded(): void {
    if (--this.#requests === 0) this.#onDrained?.();
  }

  /** Refuses new requests, and resolves when those under way have been answered. */
  drain(): Promise<void> {
    return (this.#draining ??= this.#drain());
  }

  async #drain(): Promise<void> {
    this.isStopping = true;
    for (const { background } of this.parts.plugins) background?.stop();
    for (const connection of this.connections) connection.endInput();
    const tell = (): void =>
      this.parts.log.write("warn", "shutdown.waiting", {
        requests: this.#requests,
        message: "Calls or tasks are under way. A second signal cancels them.",
      });
    const timer = setTimeout(tell, SLOW_DRAIN_MS);
    if (this.#requests > 0) await new Promise<void>((resolve) => (this.#onDrained = resolve));
    for (const { background } of this.parts.plugins) await background?.drain();
    clearTimeout(timer);
    // The last replies are still on their way to the transports.
    await new Promise((resolve) => setImmediate(resolve));
  }

  /** Cancels all that is under way. */
  closeConnections(): void {
    for (const { background } of this.parts.plugins) background?.abandon();
    for (const connection of this.connections) connection.close();
  }
}
