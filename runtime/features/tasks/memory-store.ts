import { RpcCode, RpcError } from "../../contract/errors.js";
import { LONGEST_TIMER_MS } from "../../core/options.js";
import { type Holdings, isPastShare, limitReached, Tally } from "../../core/shares.js";
import { type Change, type Task, type TaskLimits, type TaskStore, Watchers } from "./task.js";

/** Why there is no room for a caller's task of `size` bytes, if there is none. */
export function refusalOf(
  owner: string,
  size: number,
  { count, bytes }: { count: Holdings; bytes: Holdings },
  { maxTasks, maxTaskBytes }: TaskLimits,
): RpcError | undefined {
  if (isPastShare(owner, count, maxTasks))
    return new RpcError(RpcCode.busy, `${limitReached(count, maxTasks, "tasks")} (--max-tasks).`);
  return isPastShare(owner, bytes, maxTaskBytes, size)
    ? new RpcError(RpcCode.busy, `${limitReached(bytes, maxTaskBytes, "bytes of tasks", size)} (--max-task-bytes).`)
    : undefined;
}

/** The tasks of a server that runs alone. They end with its process. */
export class MemoryStore implements TaskStore {
  readonly #tasks = new Map<string, { task: Task; size: number; timer?: NodeJS.Timeout | undefined }>();
  readonly #count = new Tally();
  readonly #bytes = new Tally();
  readonly #watchers = new Watchers();

  async create(task: Task, limits: TaskLimits): Promise<void> {
    const [owner, size] = [task.principal.id, JSON.stringify(task).length];
    const refusal = refusalOf(owner, size, { count: this.#count.of(owner), bytes: this.#bytes.of(owner) }, limits);
    if (refusal) throw refusal;
    this.#tasks.set(task.id, { task, size });
    this.#count.add(owner, 1);
    this.#bytes.add(owner, size);
  }

  async get(id: string): Promise<Task | undefined> {
    return this.#tasks.get(id)?.task;
  }

  async update(id: string, change: Change): Promise<Task | undefined> {
    const held = this.#tasks.get(id);
    const task = held && change(held.task);
    if (!task) return held?.task;
    clearTimeout(held.timer);
    const owner = task.principal.id;
    // A result is kept whatever its size, since its work is done. It then leaves less room for new tasks.
    const size = task.ending || task.answers !== held.task.answers ? JSON.stringify(task).length : held.size;
    this.#bytes.add(owner, size - held.size);
    const expire = (): void => {
      this.#tasks.delete(id);
      this.#count.add(owner, -1);
      this.#bytes.add(owner, -size);
      this.#watchers.tell(id);
    };
    const timer = task.expiresAt
      ? setTimeout(expire, Math.min(task.expiresAt - Date.now(), LONGEST_TIMER_MS))
      : undefined;
    this.#tasks.set(id, { task, size, timer: timer?.unref() });
    this.#watchers.tell(id);
    return task;
  }

  watch(id: string, listener: () => void): () => void {
    return this.#watchers.add(id, listener);
  }
}
