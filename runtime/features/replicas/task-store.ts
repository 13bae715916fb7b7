import { readJson, taggedJson, untagged } from "../../contract/numerals.js";
import { refusalOf } from "../tasks/memory-store.js";
import { type Change, type Task, type TaskLimits, type TaskStore, Watchers } from "../tasks/task.js";
import type { Link } from "./link.js";
import { CONCURRENCY, type JobQueue } from "./task-queue.js";

/** Writes a task if it still is as it was read, and tells every replica. */
const REPLACE = `
if redis.call("GET", KEYS[1]) ~= ARGV[1] then return 0 end
redis.call("SET", KEYS[1], ARGV[2])
if ARGV[6] ~= "" then redis.call("HDEL", KEYS[2], ARGV[5]) end
if ARGV[3] ~= "" then redis.call("PEXPIRE", KEYS[1], ARGV[3]) end
redis.call("PUBLISH", ARGV[4], cjson.encode({"task", ARGV[5]}))
return 1`;

/** The number and the bytes of a caller's open tasks. Some may have expired, so a few are looked for each time. */
const HOLDINGS = `
local all, count, bytes = redis.call("HGETALL", KEYS[1]), 0, 0
for i = 1, #all, 2 do
  if (i + ARGV[2]) % 100 < 2 and redis.call("EXISTS", ARGV[1] .. all[i]) == 0 then redis.call("HDEL", KEYS[1], all[i])
  else count, bytes = count + 1, bytes + all[i + 1] end
end
return {count, bytes}`;

/** Each task is one key, which holds its JSON. A hash for each caller has the sizes of those that have not ended. */
export class SharedTaskStore implements TaskStore {
  readonly #watchers = new Watchers();

  constructor(
    private readonly link: Link,
    readonly queue: JobQueue,
  ) {
    link.on("task", (id: string) => this.#watchers.tell(id));
    link.on("reconnected", () => this.#watchers.tellAll());
  }

  async create(task: Task, limits: TaskLimits): Promise<void> {
    const { link } = this;
    const [owner, json] = [task.principal.id, untagged(taggedJson(task))];
    const open = link.key("open", owner);
    const [total, [own, bytes]] = await Promise.all([
      this.queue.length(),
      link.use(
        (client) =>
          client.eval(HOLDINGS, 1, open, link.key("task"), Math.floor(Math.random() * 100)) as Promise<
            [number, number]
          >,
      ),
    ]);
    // The queue's length leaves out the tasks that run, and the bytes of all callers are bounded by Redis itself.
    const held = { count: { own: Math.min(own, total), total }, bytes: { own: bytes, total: bytes } };
    const refusal = refusalOf(owner, json.length, held, limits);
    if (refusal) throw refusal;
    await link.use((client) =>
      Promise.all([client.set(link.key("task", task.id), json), client.hset(open, task.id, json.length)]),
    );
    // A job may arrive although its command failed, so from here on the task is accepted.
    await this.queue.ensure(task, own >= CONCURRENCY);
  }

  async get(id: string): Promise<Task | undefined> {
    const json = await this.#read(id);
    return json === null ? undefined : (readJson(json) as Task);
  }

  async update(id: string, change: Change): Promise<Task | undefined> {
    for (let json = await this.#read(id); json !== null; json = await this.#read(id)) {
      const old = readJson(json) as Task;
      const task = change(old);
      if (!task) return old;
      const lifetime = task.expiresAt === undefined ? "" : task.expiresAt - task.updatedAt;
      const args = [json, untagged(taggedJson(task)), lifetime, this.link.channel, id, task.ending ? "ended" : ""];
      const keys = [this.link.key("task", id), this.link.key("open", task.principal.id)];
      if (await this.link.use((client) => client.eval(REPLACE, 2, ...keys, ...args))) return task;
    }
    return undefined;
  }

  watch(id: string, listener: () => void): () => void {
    return this.#watchers.add(id, listener);
  }

  #read(id: string): Promise<string | null> {
    return this.link.use((client) => client.get(this.link.key("task", id)));
  }
}
