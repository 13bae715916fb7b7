import { UsageError } from "../../contract/errors.js";
import type { Core } from "../../core/core.js";
import type { Dispatcher } from "../../protocol/dispatcher.js";
import type { RequestStateStore } from "../../protocol/plugin.js";
import type { SharedResults } from "../results/store.js";
import { Affinity } from "./affinity.js";
import { sharedResults } from "./kept-results.js";
import { Link } from "./link.js";
import { SharedSessions } from "./shared-sessions.js";
import { JobQueue } from "./task-queue.js";
import { SharedTaskStore } from "./task-store.js";

const SHORTEST_STATE_KEY = 32;
export interface ReplicaOptions {
  /** The URL of the Redis through which replicas share tasks, sessions and notices. */
  redis?: string;
  /** This replica's name, which starts its handles. */
  replica?: string;
}

export type ReplicaParts = Pick<
  Core,
  "definition" | "env" | "catalog" | "limits" | "log" | "sessions" | "lifecycle" | "changes"
>;

export interface Joined {
  link: Link;
  affinity: Affinity;
  sessions: SharedSessions;
  tasks: SharedTaskStore;
  results: SharedResults;
  requestState: RequestStateStore;
}

export async function join(core: ReplicaParts, options: ReplicaOptions, dispatcher: Dispatcher): Promise<Joined> {
  const { env, log, changes } = core;
  const { redis: url = "", replica: name = crypto.randomUUID().slice(0, 8) } = options;
  if (!/^rediss?:\/\//.test(url) || !URL.canParse(url))
    throw new UsageError("--redis takes a URL such as redis://127.0.0.1:6379, or rediss:// for TLS.");
  if (!/^[\w-]{1,64}$/.test(name)) throw new UsageError("--replica takes up to 64 letters, digits, _ and -.");
  if (env.MCP_STATE_KEY && env.MCP_STATE_KEY.length < SHORTEST_STATE_KEY)
    log.write("warn", "state-key.short", {
      message: `Give MCP_STATE_KEY at least ${SHORTEST_STATE_KEY} random characters.`,
    });

  const [{ Redis }, { Queue, Worker, DelayedError }] = await Promise.all([import("ioredis"), import("bullmq")]);
  const { protocol, hostname } = new URL(url);
  // Node names the host to a TLS server only when it is told to, and never an address.
  const tls = protocol === "rediss:" && !/^[\d.]+$|:/.test(hostname) ? { tls: { servername: hostname } } : {};
  const link = new Link((own) => new Redis(url, { ...own, ...tls }), `toolwright:${core.definition.name}`, log);
  await link.settle();
  const unfit = await link.whyUnfit();
  if (unfit) {
    await link.close();
    throw new UsageError(unfit);
  }
  const queue = new JobQueue({ Queue, Worker, DelayedError }, link);
  link.on("changed", (origin: string, uri: string) => origin !== link.self && changes.emit({ uri, origin }));
  changes.on(({ uri, origin }) => origin === undefined && link.announce("changed", link.self, uri));
  core.sessions.tokenPrefix = `${name}.`;
  core.lifecycle.onClose(() => Promise.all([queue.close(), link.close()]));
  return {
    link,
    affinity: new Affinity(link, core, name),
    sessions: new SharedSessions(dispatcher, link),
    tasks: new SharedTaskStore(link, queue),
    results: sharedResults(link),
    requestState: sharedRequestState(link),
  };
}

function sharedRequestState(link: Link): RequestStateStore {
  let key: string | undefined;
  link.on("reconnected", () => (key = undefined));
  return {
    key: async () => (key ??= await agreeOnKey(link)),
    spend: async (nonce, lifetimeMs) =>
      (await link.use((client) => client.set(link.key("spent", nonce), "", "PX", lifetimeMs, "NX"))) !== null,
  };
}

function agreeOnKey(link: Link): Promise<string> {
  return link.use(async (client) => {
    await client.set(link.key("state-key"), crypto.randomUUID() + crypto.randomUUID(), "NX");
    return (await client.get(link.key("state-key")))!;
  });
}
