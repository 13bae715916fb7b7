// One replica's connection to Redis, and its sign of life.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Redis, RedisOptions } from "ioredis";
import { errorMessage, RpcCode, RpcError } from "../../contract/errors.js";
import type { Log } from "../../core/log.js";

/** A replica that has shown no sign of life for this long counts as gone. */
const LEASE_MS = 10_000;
const HEARTBEAT_MS = 2000;
const COMMAND_TIMEOUT_MS = 2000;
const RECONNECT_MS = 500;

export type Connect = (options: RedisOptions) => Redis;
type Listener = (...details: never[]) => void;

export class Link {
  /** Differs from one start to the next, whatever the replica is named. */
  readonly self = crypto.randomUUID();
  /** Fails at once while Redis is away, and never sends a command twice. */
  readonly client: Redis;
  readonly channel: string;
  readonly #subscriber: Redis;
  readonly #listeners = new Map<string, Listener[]>();
  readonly #heartbeat: NodeJS.Timeout;
  /** Since when this replica's own signs of life have all arrived. */
  #soundSince: number | undefined;
  #lastFault: string | undefined;
  #wasDemoted = false;
  readonly #connections: Redis[] = [];

  constructor(
    private readonly connect: Connect,
    readonly prefix: string,
    private readonly log: Log,
  ) {
    const impatient = { enableOfflineQueue: false, autoResendUnfulfilledCommands: false, maxRetriesPerRequest: 0 };
    this.client = this.open({ ...impatient, commandTimeout: COMMAND_TIMEOUT_MS });
    this.client.on("ready", () => void this.#beat()).on("close", () => (this.#soundSince = undefined));
    // A demoted Redis goes on serving subscribers and waiting workers, so they follow the connection that writes.
    this.client.on("reconnecting", () => this.#wasDemoted && this.#reconnectOthers());
    // Channels, unlike keys, are the same in every database.
    this.channel = `${prefix}:events:${this.client.options.db ?? 0}`;
    this.#subscriber = this.open({ autoResubscribe: false });
    this.#subscriber.on("message", (_, text: string) => this.#hear(text));
    this.#subscriber.on("ready", () => {
      this.#subscriber.subscribe(this.channel).then(
        () => this.#hear('["reconnected"]'),
        () => {},
      );
    });
    this.#heartbeat = setInterval(() => void this.#beat(), HEARTBEAT_MS).unref();
  }

  get isConnected(): boolean {
    return this.#soundSince !== undefined;
  }

  open(options: RedisOptions): Redis {
    const isDemoted = (error: Error): boolean => error.message.includes("READONLY") && (this.#wasDemoted = true);
    const connection = this.connect({
      retryStrategy: () => RECONNECT_MS,
      keepAlive: 10_000,
      reconnectOnError: isDemoted,
      ...options,
    });
    this.#connections.push(connection);
    return connection.on("error", (error) => this.#noteFault(error));
  }

  /** A server starts without Redis too, but its first requests should not fail for want of a moment. */
  async settle(): Promise<void> {
    const subscribed = new Promise<void>((resolve) => this.on("reconnected", resolve));
    const ready = Promise.all([subscribed, once(this.client, "ready").then(() => this.#beat())]);
    await Promise.race([ready.catch(() => {}), sleep(COMMAND_TIMEOUT_MS, undefined, { ref: false })]);
  }

  /** Why this Redis would lose or refuse what is kept in it. Hosted ones may forbid CONFIG, so this reads INFO. */
  async whyUnfit(): Promise<string | undefined> {
    const info = await this.client.info().catch(() => "");
    const field = (name: string): string | undefined => new RegExp(`^${name}:(\\S+)`, "m").exec(info)?.[1];
    if (field("cluster_enabled") === "1")
      return "--redis names a Redis Cluster. Use a single Redis, with or without failover.";
    const policy = field("maxmemory_policy") ?? "noeviction";
    if (policy === "noeviction" || field("maxmemory") === "0") return undefined;
    return `This Redis evicts keys (${policy}), and would lose tasks and sessions. Set its maxmemory-policy to noeviction.`;
  }

  key(kind: string, id = ""): string {
    return `${this.prefix}:${kind}:${id}`;
  }

  async use<T>(work: (client: Redis) => Promise<T>): Promise<T> {
    try {
      return await work(this.client);
    } catch (error) {
      this.#noteFault(error);
      throw new RpcError(RpcCode.busy, "This needs Redis, which cannot be reached. Try again soon. Plain calls go on.");
    }
  }

  /** Every replica hears it, this one too. While Redis is away it is lost. */
  announce(event: string, ...details: unknown[]): void {
    this.client.publish(this.channel, JSON.stringify([event, ...details])).catch(() => {});
  }

  /** The event `reconnected` means that others may have been missed. */
  on(event: string, listener: Listener): void {
    this.#listeners.set(event, [...(this.#listeners.get(event) ?? []), listener]);
  }

  /** After an outage every lease has lapsed, so nobody is judged until all have had time to renew. */
  async isGone(other: string): Promise<boolean> {
    const mayJudge = Date.now() - (this.#soundSince ?? Infinity) >= LEASE_MS;
    return mayJudge && (await this.use((client) => client.exists(this.key("alive", other)))) === 0;
  }

  async close(): Promise<void> {
    clearInterval(this.#heartbeat);
    await this.client.del(this.key("alive", this.self)).catch(() => {});
    for (const connection of [this.client, this.#subscriber]) connection.disconnect();
  }

  #reconnectOthers(): void {
    this.#wasDemoted = false;
    for (const other of this.#connections)
      if (other !== this.client && other.status === "ready") other.disconnect(true);
  }

  async #beat(): Promise<void> {
    try {
      await this.client.set(this.key("alive", this.self), "", "PX", LEASE_MS);
      if (this.#lastFault !== undefined) this.log.write("info", "redis.back");
      this.#lastFault = undefined;
      this.#soundSince ??= Date.now();
    } catch (error) {
      this.#soundSince = undefined;
      this.#noteFault(error);
    }
  }

  /** One line for each outage. */
  #noteFault(error: unknown): void {
    if (this.#lastFault === undefined) this.log.write("warn", "redis.failed", { error: errorMessage(error) });
    this.#lastFault = errorMessage(error);
  }

  #hear(text: string): void {
    try {
      const [event, ...details] = JSON.parse(text) as [string, ...never[]];
      for (const listener of this.#listeners.get(event) ?? []) listener(...details);
    } catch (error) {
      this.log.failure("redis.bad-event", error);
    }
  }
}
