import type { Call } from "../core/pipeline/call.js";
import { LOG_LEVELS } from "../core/caller.js";
import type { KillOutcome, WorkerPlan } from "./workers.js";
import type { WorkerRules } from "../contract/definition.js";
import { isInterruption, isToolError, ToolError } from "../contract/errors.js";
import { isObject, type JsonObject } from "../contract/json.js";
import { LONGEST_TIMER_MS } from "../core/options.js";
import type { SessionState } from "../core/session.js";
import type { Confinement } from "../sandbox/confinement.js";
import type { Answer, WorkerConnection } from "./connection.js";
import type { PooledWorker } from "./pooled-worker.js";

/** How long an interrupted worker may take to answer before it is killed. */
const INTERRUPT_GRACE_MS = 1500;
/** The error code with which a worker says that it stopped at `cancel`. */
const INTERRUPTED = -32800;
/** A shared worker may be lost any number of times while one of its sessions is away. */
const MAX_PENDING_NOTICES = 10;

export type PoolRules = WorkerRules & Pick<WorkerPlan, "onStatus" | "excusesCrash">;

type Execution = "not-executed" | "execution-unknown" | "completed";

const EXECUTION_NOTES: Record<Execution, string> = {
  "not-executed": "This call was not run, and is safe to send again.",
  "execution-unknown": "This call may have done part of its work.",
  completed: "",
};

/** What one session holds of a pool, or all sessions of a shared one: its worker, its queue and its breaker. */
export class Lease {
  worker: PooledWorker | undefined;
  /** For each session that has used the worker, the losses that it has not been told of. */
  readonly pendingNotices = new Map<SessionState, string[]>();
  #crashTimes: number[] = [];
  #queue: Promise<unknown> = Promise.resolve();
  #calls = 0;
  #isReleased = false;
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly rules: PoolRules,
    private readonly takeWorker: (confined: Confinement | undefined) => PooledWorker,
  ) {}

  /** A worker runs one call at a time. A call that is cancelled while it waits its turn is never sent. */
  call(call: Call, method: string, params: object | undefined, confined?: Confinement): Promise<unknown> {
    const request = new QueuedRequest(call, confined);
    this.#calls++;
    const outcome = this.#queue.then(() => this.#run(request, method, params));
    const dequeue = (): void => {
      request.end();
      if (--this.#calls === 0) this.#restartIdleTimer();
    };
    this.#queue = outcome.then(dequeue, dequeue);
    return Promise.race([outcome, request.dropped]);
  }

  async kill(session: SessionState, replace: boolean, confined?: Confinement): Promise<KillOutcome> {
    const { worker } = this;
    const notices = this.pendingNotices.get(session)?.splice(0) ?? [];
    this.#crashTimes = [];
    if (worker) this.#lose(worker, "was killed on request.", session);
    await worker?.stop(true);
    if (replace) await this.#bind(confined).ready;
    return { killed: worker !== undefined, wasStarting: worker !== undefined && !worker.connection, notices };
  }

  async release(): Promise<void> {
    this.#isReleased = true;
    clearTimeout(this.#idleTimer);
    const { worker } = this;
    this.worker = undefined;
    await worker?.stop();
  }

  async #run(request: QueuedRequest, method: string, params: object | undefined): Promise<unknown> {
    const { call, confined } = request;
    if (this.worker?.connection?.isUsable === false) await this.worker.connection.ended;
    if (request.reason) throw request.reason;
    if (this.worker && this.worker.root !== confined?.root) this.#leaveRoot(this.worker);
    const notices = this.pendingNotices.get(call.session)?.splice(0) ?? [];
    if (notices.length > 0) throw failure("worker-lost", notices.join("\n"), "not-executed");
    const worker = this.#bind(confined);
    const connection = worker.connection ?? (await this.#waitForStart(call, worker));
    if (request.reason) throw request.reason;
    // A worker that died as it started has left its cause, which the first lines above tell.
    if (!connection.isUsable) return this.#run(request, method, params);

    worker.onNotification = (name, sent) => relay(call, name, sent);
    let killer: NodeJS.Timeout | undefined;
    const answering = connection.request(method, params);
    request.interrupt = () => {
      connection.interrupt();
      killer ??= setTimeout(() => {
        this.#lose(
          worker,
          `did not stop when it was interrupted, and was ${worker.isBorrowed ? "disconnected" : "killed"}.`,
        );
        void worker.stop(true);
      }, INTERRUPT_GRACE_MS);
      return answering;
    };
    const answer = await answering;
    clearTimeout(killer);
    worker.onNotification = undefined;
    return this.#read(answer, request, worker);
  }

  #read(answer: Answer, { call, reason }: QueuedRequest, worker: PooledWorker): unknown {
    // Work that ends at the last moment still counts.
    if ("result" in answer) return answer.result;
    const timeout = isToolError(reason) && reason.code === "timeout" ? `${reason.message.split(" It may")[0]} ` : "";
    if ("lost" in answer) {
      // A cancelled call has no reply, so the loss is left for the next one to tell.
      if (isInterruption(call.caller.cancellation.reason)) throw call.caller.cancellation.reason;
      const told = this.pendingNotices.get(call.session)?.splice(0).join("\n") || `${worker.title} was stopped.`;
      throw failure(timeout ? "timeout" : "worker-lost", timeout + told, "execution-unknown");
    }
    if ("unreadable" in answer)
      throw failure(
        "bad-answer",
        `The answer of ${worker.title} is ${answer.unreadable}. The worker goes on.`,
        "completed",
      );
    const { code, message, data } = answer.error;
    const details = isObject(data) ? data : {};
    if (timeout && code === INTERRUPTED)
      throw failure(
        "timeout",
        `${timeout}The worker was interrupted, and keeps its state.`,
        "execution-unknown",
        details,
      );
    const { code: named, ...rest } = details;
    throw failure(
      typeof named === "string" ? named : "worker-error",
      typeof message === "string" ? message : "The worker failed.",
      "completed",
      rest,
    );
  }

  #leaveRoot(worker: PooledWorker): void {
    const place = `confined to ${worker.root ?? "no workspace"}`;
    if (this.rules.shared)
      throw failure(
        "confined",
        `${worker.title} serves every session, and is ${place}. Start the server with a --workspace that holds all their roots.`,
        "not-executed",
      );
    this.#lose(worker, `was ${place}, and was stopped since the session's root has moved.`);
    void worker.stop();
  }

  #bind(confined: Confinement | undefined): PooledWorker {
    if (this.worker?.isUsable || this.worker?.connection) return this.worker;
    // A handler may outlive its session, and nothing would ever stop a worker that it took then.
    if (this.#isReleased) throw failure("worker-lost", "The session has ended.", "not-executed");
    const { crashes, seconds } = this.rules.breaker;
    this.#crashTimes = this.#crashTimes.filter((time) => Date.now() - time < seconds * 1000);
    if (this.#crashTimes.length >= crashes) {
      const wait = Math.ceil(seconds - (Date.now() - this.#crashTimes[0]!) / 1000);
      const message = `The circuit breaker is open: this session's workers crashed ${crashes} times in ${seconds} s. It closes in ${wait} s, or when the worker is killed on request.`;
      throw failure("breaker-open", message, "not-executed");
    }
    const worker = this.takeWorker(confined);
    worker.onCrash = (cause) => {
      if (this.worker === worker && !this.rules.excusesCrash?.(worker.details)) this.#crashTimes.push(Date.now());
      this.#lose(worker, cause);
    };
    this.worker = worker;
    this.#restartIdleTimer();
    return worker;
  }

  /** A first start may have to build the worker, which is not the call's own time. */
  async #waitForStart(call: Call, worker: PooledWorker): Promise<WorkerConnection> {
    call.deadline?.pause();
    try {
      return await worker.ready;
    } catch (error) {
      if (this.worker === worker) this.worker = undefined;
      throw isToolError(error) ? failure(error.code ?? "worker-error", error.message, "not-executed") : error;
    } finally {
      call.deadline?.resume();
    }
  }

  #lose(worker: PooledWorker, cause: string, knownTo?: SessionState): void {
    if (this.worker !== worker) return;
    this.worker = undefined;
    const consequence = worker.isBorrowed
      ? "The next call connects again."
      : `Its state is lost, and the next call gets a new one. ${this.rules.afterLoss ?? ""}`;
    const notice = `${worker.title} ${cause}${cause.endsWith("\n") ? "" : " "}${consequence}`.trim();
    for (const [session, notices] of this.pendingNotices)
      if (session !== knownTo && notices.push(notice) > MAX_PENDING_NOTICES) notices.shift();
  }

  #restartIdleTimer(): void {
    const { idle, shared } = this.rules;
    if (idle === 0 || shared || !this.worker) return;
    this.#idleTimer ??= setTimeout(() => this.#releaseIdle(), Math.min(idle * 1000, LONGEST_TIMER_MS)).unref();
    this.#idleTimer.refresh();
  }

  #releaseIdle(): void {
    const { worker } = this;
    if (!worker || this.#calls > 0) return;
    this.#lose(worker, `was released after ${this.rules.idle} s with no call.`);
    void worker.stop();
  }
}

/** One call's wait for its answer, and the two ways in which it is cut short. */
class QueuedRequest {
  reason: Error | undefined;
  /** Set once the request has been sent. Resolves when the worker has answered or died. */
  interrupt: (() => Promise<unknown>) | undefined;
  /** Rejects if the call is cut short before it is sent. */
  readonly dropped: Promise<never>;
  readonly end: () => void;

  constructor(
    readonly call: Call,
    readonly confined: Confinement | undefined,
  ) {
    let drop: (reason: Error) => void;
    this.dropped = new Promise((_, reject) => (drop = reject));
    const stop = async (reason: Error): Promise<void> => {
      this.reason ??= reason;
      if (this.interrupt) await this.interrupt();
      else
        drop(
          isToolError(reason)
            ? failure(
                "timeout",
                `${call.entry.name} timed out while the worker was busy with an earlier call.`,
                "not-executed",
              )
            : reason,
        );
    };
    const withdraw = [
      call.deadline?.beforeExpiry(stop),
      call.caller.cancellation.whenCancelled((reason) => void stop(reason)),
    ];
    this.end = () => withdraw.forEach((each) => each?.());
  }
}

export function failure(code: string, message: string, execution: Execution, details?: JsonObject): ToolError {
  return new ToolError(`${message} ${EXECUTION_NOTES[execution]}`.trim(), {
    code,
    data: { execution_status: execution, ...details },
  });
}

function relay({ feedback }: Call, method: string, { done, total, message, level }: JsonObject): void {
  const text = typeof message === "string" ? message : undefined;
  if (method === "progress") feedback.progress(Number(done), total as number | undefined, text);
  if (method === "log" && text !== undefined) feedback.log(LOG_LEVELS.find((known) => known === level) ?? "info", text);
}
