// Each task has one BullMQ job, which lasts until the task has ended. It runs the task, or watches whoever does.
import type { Job, Queue, Worker } from "bullmq";
import type { Redis } from "ioredis";
import type { Task, TaskQueue } from "../tasks/task.js";
import type { Link } from "./link.js";

const QUEUE_NAME = "tasks";
/** For each replica. A task stops counting once it has asked a question. */
export const CONCURRENCY = 100;
const RECHECK_MS = 2000;
/** A lock may lapse harmlessly: only the task's own record decides who runs it. */
const LOCKING = { lockDuration: 5000, stalledInterval: 2500, maxStalledCount: Number.MAX_SAFE_INTEGER };

export class JobQueue implements TaskQueue {
  readonly self: string;
  readonly #queue: Queue;
  /** Tasks whose job may not have reached Redis. */
  readonly #unsent = new Map<string, Task>();
  #worker: Worker | undefined;
  #workerConnection: Redis | undefined;

  constructor(
    private readonly bullmq: Pick<typeof import("bullmq"), "Queue" | "Worker" | "DelayedError">,
    private readonly link: Link,
  ) {
    this.self = link.self;
    this.#queue = new bullmq.Queue(QUEUE_NAME, {
      connection: link.client,
      prefix: link.prefix,
      // Either would wait for Redis, or fail for good if it is away at the start.
      skipWaitingForReady: true,
      skipVersionCheck: true,
    }).on("error", () => {});
    link.client.on("ready", () => [...this.#unsent.values()].forEach((task) => void this.ensure(task)));
  }

  length(): Promise<number> {
    return this.link.use(() => this.#queue.count());
  }

  async ensure(task: Task, yields = false): Promise<void> {
    const { id, tool, runner } = task;
    const lasting = {
      attempts: Number.MAX_SAFE_INTEGER,
      backoff: RECHECK_MS,
      stackTraceLimit: 1,
      removeOnComplete: true,
    };
    this.#unsent.delete(id);
    await this.#queue
      .add(tool, {}, { ...lasting, jobId: id, delay: runner ? RECHECK_MS : 0, priority: Number(yields) })
      .catch(() => this.#unsent.set(id, task));
  }

  start(work: (id: string) => Promise<boolean>): void {
    const { Worker, DelayedError } = this.bullmq;
    const process = async (job: Job, token?: string): Promise<void> => {
      if (await work(job.id!).catch(() => false)) return;
      await job.moveToDelayed(Date.now() + RECHECK_MS, token);
      throw new DelayedError();
    };
    this.#workerConnection = this.link.open({ maxRetriesPerRequest: null });
    this.#worker = new Worker(QUEUE_NAME, process, {
      ...LOCKING,
      connection: this.#workerConnection,
      prefix: this.link.prefix,
      concurrency: CONCURRENCY,
      runRetryDelay: RECHECK_MS,
      skipVersionCheck: true,
      // The link logs an outage, and a job that is disturbed by one is offered again.
    }).on("error", () => {});
  }

  stop(): void {
    void this.#worker?.pause(true);
  }

  isGone(runner: string): Promise<boolean> {
    return this.link.isGone(runner);
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.#worker?.close(true), this.#queue.close()]);
    this.#workerConnection?.disconnect();
  }
}
