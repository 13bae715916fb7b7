// A task as it is stored. Queued tasks outlast a release, so members may be added, and none may change its meaning.
import type { Principal } from "../../contract/principal.js";
import type { Capability } from "../../core/caller.js";
import type { JsonObject } from "../../contract/json.js";

export interface TaskLimits {
  /** Tasks in memory, or with Redis, in the queue. */
  maxTasks: number;
  /** What their arguments, answers and results take together. */
  maxTaskBytes: number;
  /** How long a task is kept once it has ended, or waits for an answer. */
  taskTtlSeconds: number;
}

export type Ending =
  | { status: "completed"; result: JsonObject }
  | { status: "failed"; error: { code: number; message: string; data?: unknown } }
  | { status: "cancelled" };

export interface Answer {
  key: string;
  /** The question's method and parameters as JSON. An answer holds for that question alone. */
  question: string;
  answer: unknown;
}

export interface Task {
  format: 1;
  id: string;
  /** The call, which another replica may have to run. It is dropped once the task has ended. */
  call?: { id?: string; arguments: unknown; capabilities: Capability[]; meta?: JsonObject };
  tool: string;
  scopes?: readonly string[];
  principal: Principal;
  /** It may run again from its start, on any replica. */
  isRepeatable: boolean;
  /** The process that took it last, and how many have. */
  runner?: string;
  attempts: number;
  /** The questions that wait, by the keys that the client sees. */
  questions: Record<string, { key: string; method: string; params: JsonObject }>;
  answers: Answer[];
  statusMessage?: string;
  ending?: Ending;
  /** Times are milliseconds since 1970. A task does not expire while it works. */
  createdAt: number;
  updatedAt: number;
  expiresAt?: number;
}

/** Returns undefined to change nothing. It may be called again, if another change came first. */
export type Change = (task: Task) => Task | undefined;

export interface TaskStore {
  /** Refuses a task for which its caller has no room. */
  create(task: Task, limits: TaskLimits): Promise<void>;
  get(id: string): Promise<Task | undefined>;
  /** Resolves with the task as it then is. */
  update(id: string, change: Change): Promise<Task | undefined>;
  /** Calls the listener when the task may have changed. Returns a function that withdraws it. */
  watch(id: string, listener: () => void): () => void;
  /** Present if replicas share the store. */
  readonly queue?: TaskQueue;
}

export interface TaskQueue {
  /** This process, as a task's `runner`. */
  readonly self: string;
  /** Each task is offered to `work`, on some replica, until that resolves with true. */
  start(work: (id: string) => Promise<boolean>): void;
  /** Gives the task a job, unless it has one. One that `yields` runs after those that do not. It never fails, and tries again when Redis is back. */
  ensure(task: Task, yields?: boolean): Promise<void>;
  /** Takes no more. */
  stop(): void;
  isGone(runner: string): Promise<boolean>;
}

const POLL_INTERVAL_MS = 1000;

export function isWaiting(task: Task): boolean {
  return !task.ending && Object.keys(task.questions).length > 0;
}

/** What `tasks/get` shows. */
export function describeTask(task: Task, keepMs: number): JsonObject {
  const questions = Object.entries(task.questions).map(([key, { method, params }]) => [key, { method, params }]);
  return {
    taskId: task.id,
    status: isWaiting(task) ? "input_required" : "working",
    statusMessage: task.statusMessage,
    createdAt: new Date(task.createdAt).toISOString(),
    lastUpdatedAt: new Date(task.updatedAt).toISOString(),
    ttlMs: (task.expiresAt ?? Date.now() + keepMs) - task.createdAt,
    pollIntervalMs: POLL_INTERVAL_MS,
    inputRequests: isWaiting(task) ? Object.fromEntries(questions) : undefined,
    ...task.ending,
  };
}

export function ended(task: Task, ending: Ending, statusMessage?: string): Task {
  return { ...task, ending, statusMessage, call: undefined, questions: {}, answers: [] };
}

export function fingerprintOf({ method, params }: { method: string; params: JsonObject }): string {
  return JSON.stringify([method, params]);
}

/** Listeners, by the id of what they watch. */
export class Watchers {
  readonly #byId = new Map<string, Set<() => void>>();

  add(id: string, listener: () => void): () => void {
    const listeners = this.#byId.get(id) ?? new Set();
    this.#byId.set(id, listeners.add(listener));
    return () => {
      if (listeners.delete(listener) && listeners.size === 0) this.#byId.delete(id);
    };
  }

  tell(id: string): void {
    for (const listener of this.#byId.get(id) ?? []) listener();
  }

  tellAll(): void {
    for (const id of this.#byId.keys()) this.tell(id);
  }
}
