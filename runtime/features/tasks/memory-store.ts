import { RpcCode, RpcError } from "../../contract/errors.js";
import { LONGEST_TIMER_MS } from "../../core/options.js";
import { type Change, type Task, type TaskStore, Watchers } from "./task.js";

export function tooManyTasks(limit: number): RpcError {
  return new RpcError(RpcCode.busy, `This server has reached its limit of ${limit} tasks (--max-tasks).`);
}

/** The tasks of a server that runs alone. They end with its process. */
export class MemoryStore implements TaskStore {
  readonly #tasks = new Map<string, { task: Task; timer?: NodeJS.Timeout | undefined }>();
  readonly #watchers = new Watchers();

  async create(task: Task, maxTasks: number): Promise<void> {
    if (this.#tasks.size >= maxTasks) throw tooManyTasks(maxTasks);
    this.#tasks.set(task.id, { task });
  }

  async get(id: string): Promise<Task | undefined> {
    return this.#tasks.get(id)?.task;
  }

  async update(id: string, change: Change): Promise<Task | undefined> {
    const held = this.#tasks.get(id);
    const task = held && change(held.task);
    if (!task) return held?.task;
    clearTimeout(held.timer);
    const expire = (): void => {
      this.#tasks.delete(id);
      this.#watchers.tell(id);
    };
    const timer = task.expiresAt
      ? setTimeout(expire, Math.min(task.expiresAt - Date.now(), LONGEST_TIMER_MS))
      : undefined;
    this.#tasks.set(id, { task, timer: timer?.unref() });
    this.#watchers.tell(id);
    return task;
  }

  watch(id: string, listener: () => void): () => void {
    return this.#watchers.add(id, listener);
  }
}
