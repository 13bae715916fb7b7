// One attempt at a task, as the far side of its call.
import { setTimeout as sleep } from "node:timers/promises";
import { describeNeed, type Question } from "../../core/caller.js";
import type { Cancellation } from "../../core/cancellation.js";
import type { ToolResult } from "../../contract/content.js";
import type { Log } from "../../core/log.js";
import { Interruption, isInterruption, isRpcError, RpcCode, ToolError } from "../../contract/errors.js";
import type { JsonObject } from "../../contract/json.js";
import { readJson, writeJson } from "../../contract/numerals.js";
import { LONGEST_TIMER_MS } from "../../core/options.js";
import { type Change, type Ending, ended, fingerprintOf, isWaiting, type Task, type TaskStore } from "./task.js";

const PROGRESS_INTERVAL_MS = 200;
const RETRY_MS = 250;

export class TaskRun {
  /** Those who wait for an answer, by the question's own key and its fingerprint. */
  readonly #askers = new Map<string, (answer: unknown) => void>();
  readonly #stopWatching: () => void;
  #latestProgress: string | undefined;
  #progressTimer: NodeJS.Timeout | undefined;
  #expiryTimer: NodeJS.Timeout | undefined;
  isAbandoned = false;
  /** Its work is done, and the store could not be told. */
  isUnrecorded = false;
  #isFinished = false;
  onQuestion: (() => void) | undefined;

  constructor(
    private readonly store: Pick<TaskStore, "get" | "update" | "watch">,
    private readonly log: Log,
    /** As it was when this attempt began. */
    readonly task: Task,
    private readonly cancellation: Cancellation,
  ) {
    this.#stopWatching = store.watch(task.id, () => void this.#catchUp());
    // It may have been cancelled before the watch began.
    void this.#catchUp();
  }

  get isWaiting(): boolean {
    return this.#askers.size > 0;
  }

  async ask(question: Question): Promise<unknown> {
    const { key, method, params, capability } = question;
    if (!this.task.call!.capabilities.includes(capability))
      throw new ToolError(describeNeed(question), { code: "cannot-ask" });

    const fingerprint = fingerprintOf({ method, params });
    const earlier = this.task.answers.find((each) => each.key === key && each.question === fingerprint);
    if (earlier) return earlier.answer;
    const answered = new Promise((resolve) => this.#askers.set(key + fingerprint, resolve));
    this.onQuestion?.();
    // No key may name two questions in a task's life.
    const shownKey = this.task.attempts > 1 ? `${key}.${this.task.attempts}` : key;
    await this.#write((task) => ({
      ...task,
      questions: { ...task.questions, [shownKey]: { key, method, params } },
    }));
    return answered;
  }

  /** A task has no notifications, so the latest report is its status message. */
  progress(done: number, total: number | undefined, message: string | undefined): void {
    const count = total === undefined ? undefined : `${done} of ${total}`;
    this.#latestProgress = message && count ? `${message} (${count})` : (message ?? count ?? String(done));
    this.#progressTimer ??= setTimeout(() => {
      this.#progressTimer = undefined;
      const statusMessage = this.#latestProgress;
      this.store
        .update(
          this.task.id,
          this.#ifMine((task) => ({ ...task, statusMessage })),
        )
        .catch(() => {});
    }, PROGRESS_INTERVAL_MS);
  }

  /** Stops the work and records nothing, as if this process had died. */
  abandon(kind: Interruption["kind"]): void {
    this.isAbandoned = true;
    this.cancellation.cancel(new Interruption("The server is shutting down.", kind));
  }

  /** Records how the call ends. Resolves with false if the task is left for another attempt. */
  async finish(work: Promise<ToolResult>): Promise<boolean> {
    const ending = await work
      .then((result): Ending => ({ status: "completed", result: { ...snapshot(result), resultType: "complete" } }))
      .catch((error: unknown) => (isInterruption(error) ? undefined : this.#failureOf(error)));
    clearTimeout(this.#progressTimer);
    clearTimeout(this.#expiryTimer);
    this.#askers.clear();
    this.#stopWatching();
    if (!ending) return false;
    this.#isFinished = true;
    return this.#write((task) => ended(task, ending, ending.status === "failed" ? ending.error.message : undefined));
  }

  #failureOf(error: unknown): Ending {
    if (isRpcError(error))
      return { status: "failed", error: snapshot({ code: error.code, message: error.message, data: error.data }) };
    const message = `The task failed. The server's log has the cause under the reference ${this.log.failure("task.failed", error)}.`;
    return { status: "failed", error: { code: RpcCode.internal, message } };
  }

  async #catchUp(): Promise<void> {
    // A store that cannot be reached tells its watchers when it is back.
    const task = await this.store.get(this.task.id).catch(() => null);
    if (task === null) return;
    if (!task || !this.#isMine(task)) return this.cancellation.cancel(new Interruption("The task is over."));
    for (const { key, question, answer } of task.answers) {
      this.#askers.get(key + question)?.(answer);
      this.#askers.delete(key + question);
    }
    clearTimeout(this.#expiryTimer);
    if (!isWaiting(task) || !this.isWaiting) return;
    const delay = Math.min(task.expiresAt! - Date.now() + RETRY_MS, LONGEST_TIMER_MS);
    this.#expiryTimer = setTimeout(() => void this.#catchUp(), delay).unref();
  }

  /** The work has been done, so its record is worth waiting for while the store is out of reach. */
  async #write(change: Change): Promise<boolean> {
    while (!this.isAbandoned) {
      try {
        await this.store.update(this.task.id, this.#ifMine(change));
        return true;
      } catch {
        this.isUnrecorded = this.#isFinished;
        await sleep(RETRY_MS);
      }
    }
    return false;
  }

  #ifMine(change: Change): Change {
    return (task) => (this.#isMine(task) ? change(task) : undefined);
  }

  #isMine(task: Task): boolean {
    return !task.ending && task.attempts === this.task.attempts;
  }
}

/** The handler may still change its own objects. This also throws for what no store could keep. */
function snapshot<Value extends object>(value: Value): Value & JsonObject {
  return readJson(writeJson(value)) as Value & JsonObject;
}
