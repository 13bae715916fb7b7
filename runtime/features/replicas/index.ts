// `--redis`. None of this is loaded by a server that runs alone.
import type { Engine } from "../../core/engine.js";
import { UsageError } from "../../contract/errors.js";
import type { Dispatcher } from "../../protocol/dispatcher.js";
import { Holders } from "./holders.js";
import { Link } from "./link.js";
import { SharedSessions } from "./shared-sessions.js";
import { JobQueue } from "./task-queue.js";
import { SharedTaskStore } from "./task-store.js";

const SHORTEST_STATE_KEY = 32;
const joined = new WeakMap<Engine, Promise<SharedSessions>>();

export function joinReplicas(dispatcher: Dispatcher): Promise<SharedSessions> {
  if (!joined.has(dispatcher.engine)) joined.set(dispatcher.engine, join(dispatcher));
  return joined.get(dispatcher.engine)!;
}

async function join(dispatcher: Dispatcher): Promise<SharedSessions> {
  const { engine } = dispatcher;
  const { limits, log, options } = engine;
  const { redis: url = "", replica: name = crypto.randomUUID().slice(0, 8) } = options;
  if (!/^rediss?:\/\//.test(url) || !URL.canParse(url))
    throw new UsageError("--redis takes a URL such as redis://127.0.0.1:6379, or rediss:// for TLS.");
  if (!/^[\w-]{1,64}$/.test(name)) throw new UsageError("--replica takes up to 64 letters, digits, _ and -.");
  if (engine.env.MCP_STATE_KEY && engine.env.MCP_STATE_KEY.length < SHORTEST_STATE_KEY)
    log.write("warn", "state-key.short", {
      message: `Give MCP_STATE_KEY at least ${SHORTEST_STATE_KEY} random characters.`,
    });

  const [{ Redis }, { Queue, Worker, DelayedError }] = await Promise.all([import("ioredis"), import("bullmq")]);
  const link = new Link((own) => new Redis(url, own), `toolwright:${engine.definition.name}`, log);
  await link.settle();
  const queue = new JobQueue({ Queue, Worker, DelayedError }, link);
  const holders = new Holders(link, engine, name);
  let stateKey: string | undefined;
  link.on("changed", (sender: string, uri: string) => sender !== link.self && engine.noteChange(uri));
  link.on("reconnected", () => (stateKey = undefined));
  engine.sessions.tokenPrefix = `${name}.`;
  engine.replicas = {
    name,
    get isConnected() {
      return link.isConnected;
    },
    tasks: new SharedTaskStore(link, queue, limits.maxTasks),
    stateKey: async () => (stateKey ??= await agreeOnKey(link)),
    spend: async (nonce, lifetimeMs) =>
      (await link.use((client) => client.set(link.key("spent", nonce), "", "PX", lifetimeMs, "NX"))) !== null,
    announceChange: (uri) => link.announce("changed", link.self, uri),
    checkHolder: (session) => holders.check(session),
    noteState: (session) => holders.note(session),
  };
  engine.closers.push(() => Promise.all([queue.close(), link.close()]));
  // The queue may hold tasks that other replicas accepted.
  if (engine.catalog.hasTasks) await dispatcher.tasks();
  return new SharedSessions(link, limits.sessionIdleSeconds);
}

function agreeOnKey(link: Link): Promise<string> {
  return link.use(async (client) => {
    await client.set(link.key("state-key"), crypto.randomUUID() + crypto.randomUUID(), "NX");
    return (await client.get(link.key("state-key")))!;
  });
}
