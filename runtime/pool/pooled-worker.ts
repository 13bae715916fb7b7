import type { Duplex } from "node:stream";
import type { PoolParts, WorkerPlan } from "./workers.js";

import { ToolError } from "../contract/errors.js";
import type { JsonObject } from "../contract/json.js";
import { WorkerConnection } from "./connection.js";
import { type OwnedOptions, spawnStarted } from "./owned-process.js";

export type Launch = ({ command: readonly string[] } & OwnedOptions) | { stream: Duplex };

/** One worker, from the moment that it is wanted. It counts against the pool's size while it is still starting. */
export class PooledWorker {
  readonly ready: Promise<WorkerConnection>;
  connection: WorkerConnection | undefined;
  details: JsonObject = {};
  /** Set by whoever holds the worker. */
  onCrash: (cause: string) => void = () => {};
  onNotification: ((method: string, params: JsonObject) => void) | undefined;
  #isStopped = false;

  constructor(
    private readonly parts: PoolParts,
    readonly poolName: string,
    readonly id: number,
    /** The root that it is confined to. */
    readonly root: string | undefined,
    launch: () => Promise<Launch>,
    private readonly onStatus: WorkerPlan["onStatus"],
  ) {
    this.ready = this.#start(launch);
    this.ready.catch(() => (this.#isStopped = true));
  }

  get isUsable(): boolean {
    return !this.#isStopped && (this.connection?.isUsable ?? true);
  }

  /** It is reached by a stream, so its process and state are not the server's to end. */
  get isBorrowed(): boolean {
    return this.connection !== undefined && this.connection.pid === undefined;
  }

  get title(): string {
    return `Worker ${this.id} of "${this.poolName}"`;
  }

  async stop(isUrgent = false): Promise<void> {
    this.#isStopped = true;
    await this.connection?.stop(isUrgent);
  }

  async #start(launch: () => Promise<Launch>): Promise<WorkerConnection> {
    const { parts } = this;
    const plan = await launch();
    const peer =
      "stream" in plan
        ? plan.stream
        : await spawnStarted(parts, plan.command, { env: plan.env, cwd: plan.cwd, confinement: plan.confinement });
    this.connection = new WorkerConnection(
      parts,
      peer,
      { pool: this.poolName, worker: this.id },
      {
        crashed: (cause) => this.onCrash(cause),
        notified: (method, params) => {
          if (method !== "status") return this.onNotification?.(method, params);
          this.details = { ...this.details, ...params };
          this.onStatus?.(params);
        },
      },
    );
    if (!this.#isStopped) return this.connection;
    await this.connection.stop(true);
    throw new ToolError(`${this.title} was stopped while it started.`, { code: "worker-lost" });
  }
}
