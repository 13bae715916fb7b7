import { readJson, taggedJson, untagged } from "../../contract/numerals.js";
import { tooManyTasks } from "../tasks/memory-store.js";
import { type Change, type Task, type TaskStore, Watchers } from "../tasks/task.js";
import type { Link } from "./link.js";
import type { JobQueue } from "./task-queue.js";

/** Writes a task if it still is as it was read, and tells every replica. */
const REPLACE = `
if redis.call("GET", KEYS[1]) ~= ARGV[1] then return 0 end
redis.call("SET", KEYS[1], ARGV[2])
if ARGV[3] ~= "" then redis.call("PEXPIRE", KEYS[1], ARGV[3]) end
redis.call("PUBLISH", ARGV[4], ARGV[5])
return 1`;

/** Each task is one key, which holds its JSON. */
export class SharedTaskStore implements TaskStore {
  readonly #watchers = new Watchers();

  constructor(
    private readonly link: Link,
    readonly queue: JobQueue,
  ) {
    link.on("task", (id: string) => this.#watchers.tell(id));
    link.on("reconnected", () => this.#watchers.tellAll());
  }

  async create(task: Task, maxTasks: number): Promise<void> {
    const key = this.link.key("task", task.id);
    if ((await this.queue.length()) >= maxTasks) throw tooManyTasks(maxTasks);
    await this.link.use((client) => client.set(key, untagged(taggedJson(task))));
    // A job may arrive although its command failed, so from here on the task is accepted.
    await this.queue.ensure(task);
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
      const args = [json, untagged(taggedJson(task)), lifetime, this.link.channel, JSON.stringify(["task", id])];
      if (await this.link.use((client) => client.eval(REPLACE, 1, this.link.key("task", id), ...args))) return task;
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
