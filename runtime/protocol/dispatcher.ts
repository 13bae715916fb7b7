import type { Principal } from "../core/caller.js";
import type { Engine } from "../core/engine.js";
import type { JsonObject } from "../contract/json.js";
import type { SessionState } from "../core/session.js";
import type { Tasks } from "../features/tasks/tasks.js";
import { Connection } from "./connection.js";
import { META } from "./revisions.js";

type Calls = typeof import("./calls.js");

/** The protocol's face of an engine. Transports get their connections here. */
export class Dispatcher {
  readonly connections = new Set<Connection>();
  readonly serverInfo: JsonObject;
  /** The members that close each complete result under 2026-07-28, serialised once. */
  readonly completeMembers: string;
  readonly spentNonces = new Map<string, number>();
  isStopping = false;
  #requests = 0;
  #onDrained: (() => void) | undefined;
  #draining: Promise<void> | undefined;
  #stateKey: string | undefined;
  #calls: Calls | undefined;
  #tasks: Promise<Tasks> | undefined;

  constructor(readonly engine: Engine) {
    const { name, title, version } = engine.definition;
    this.serverInfo = { name, title, version };
    const members = { resultType: "complete", _meta: { [META.serverInfo]: this.serverInfo } };
    this.completeMembers = JSON.stringify(members).slice(1, -1);
  }

  /** Signs request state. Unless it is given or shared, it lasts as long as the process. */
  async stateKey(): Promise<string> {
    const known = this.engine.env.MCP_STATE_KEY || (await this.engine.replicas?.stateKey());
    return known ?? (this.#stateKey ??= Buffer.from(crypto.getRandomValues(new Uint8Array(32))).toString("hex"));
  }

  withCalls<T>(use: (calls: Calls) => Promise<T>): Promise<T> {
    return this.#calls ? use(this.#calls) : import("./calls.js").then((calls) => use((this.#calls = calls)));
  }

  tasks(): Promise<Tasks> {
    return (this.#tasks ??= this.withCalls(
      async ({ callTool }) => new (await import("../features/tasks/tasks.js")).Tasks(this.engine, callTool),
    ));
  }

  connect(principal: Principal, session: SessionState | undefined): Connection {
    const connection = new Connection(this, principal, session);
    this.connections.add(connection);
    return connection;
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
    void this.#tasks?.then((tasks) => tasks.leaveQueue());
    for (const connection of this.connections) connection.endInput();
    if (this.#requests > 0) await new Promise<void>((resolve) => (this.#onDrained = resolve));
    if (this.#tasks) await (await this.#tasks).drain();
    // The last replies are still on their way to the transports.
    await new Promise((resolve) => setImmediate(resolve));
  }

  /** Cancels all that is under way. */
  closeConnections(): void {
    void this.#tasks?.then((tasks) => tasks.abandonAll());
    for (const connection of this.connections) connection.close();
  }
}
