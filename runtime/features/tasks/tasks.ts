// A server loads this at its first task, or at its start if it has replicas.
import type { Principal } from "../../contract/principal.js";
import type { Caller, Capability } from "../../core/caller.js";
import type { ToolResult } from "../../contract/content.js";
import { readFormAnswer } from "../../core/pipeline/forms.js";
import type { CallOutcome } from "../../core/call-record.js";
import type { Call } from "../../core/pipeline/call.js";
import type { CallTool } from "../../core/pipeline/tools.js";
import { isSafeToRepeat, type ToolEntry } from "../../contract/definition.js";
import type { Core } from "../../core/core.js";
import { errorMessage, Interruption, RpcCode, RpcError } from "../../contract/errors.js";
import { getOwn, type JsonObject } from "../../contract/json.js";
import { readJson, writeJson } from "../../contract/numerals.js";
import { authorise, mayUse } from "../../core/scopes.js";
import { MemoryStore } from "./memory-store.js";
import { TaskRun } from "./run.js";
import {
  type Change,
  describeTask,
  ended,
  fingerprintOf,
  isWaiting,
  type Task,
  type TaskLimits,
  type TaskStore,
} from "./task.js";
import { TaskCaller } from "./task-caller.js";

const CAPABILITIES: readonly Capability[] = ["elicitation", "sampling", "roots"];
/** A task that ends every replica which takes it must not go round for ever. */
const MAX_ATTEMPTS = 5;
/** A task that has been quiet for this long may have lost its job, with the replica that accepted it. */
const QUIET_MS = 10_000;
/** How long a shutdown waits for a store that is out of reach. */
const RECORD_MS = 10_000;
const MAX_FOLLOWED = 1000;

export class Tasks {
  readonly #runs = new Map<TaskRun, Promise<boolean>>();
  readonly #resuming = new Set<Promise<boolean>>();
  readonly #keepMs: number;
  #isStopping = false;

  constructor(
    private readonly core: Pick<Core, "catalog" | "log" | "records">,
    private readonly limits: TaskLimits,
    private readonly callTool: CallTool,
    private readonly store: TaskStore = new MemoryStore(),
  ) {
    this.#keepMs = limits.taskTtlSeconds * 1000;
    this.store.queue?.start((id) => {
      const resuming = this.#resume(id).finally(() => this.#resuming.delete(resuming));
      this.#resuming.add(resuming);
      return resuming;
    });
  }

  /** Resolves with the task as soon as there is one, or with the result of a call that ended before that. */
  call(tool: ToolEntry, given: unknown, request: Caller): Promise<{ task: JsonObject } | { result: ToolResult }> {
    const capabilities = CAPABILITIES.filter((each) => request.supports(each));
    const caller = new TaskCaller(request.principal, capabilities, request);
    // The pipeline may hand these very objects to a handler, which may change them.
    const call = { arguments: readJson(writeJson(given ?? {})), capabilities };
    let starting: Promise<void> | undefined;
    return new Promise((resolve, reject) => {
      const start = async ({ id, mayMove, propagated }: Call, mayQueue: boolean): Promise<void> => {
        const isQueued = mayQueue && mayMove && this.store.queue !== undefined;
        const task = {
          ...this.#newTask(tool, caller, mayMove),
          call: { ...call, id, meta: propagated },
          ...(isQueued ? { statusMessage: "Queued." } : { attempts: 1, runner: this.store.queue?.self }),
        };
        if (caller.cancellation.reason) throw caller.cancellation.reason;
        caller.detach();
        await this.store.create(task, this.limits);
        resolve({ task: this.describe(task) });

        if (isQueued) {
          // The call ends here even if a middleware catches this.
          caller.cancellation.cancel(new Interruption("The task has been queued.", "moved"));
          throw caller.cancellation.reason!;
        }
        void this.#track((caller.run = new TaskRun(this, this.core.log, task, caller.cancellation)), work);
      };
      caller.startTask = (own, mayQueue) => (starting ??= start(own, mayQueue));
      const work = this.callTool(tool, given, caller);
      work.then((result) => resolve({ result }), reject);
    });
  }

  get(id: string): Promise<Task | undefined> {
    return this.store.get(id);
  }

  /** Keeps a task's times true. */
  update(id: string, change: Change): Promise<Task | undefined> {
    return this.store.update(id, (old) => {
      const task = old.ending ? undefined : change(old);
      const now = Date.now();
      return (
        task && { ...task, updatedAt: now, expiresAt: task.ending || isWaiting(task) ? now + this.#keepMs : undefined }
      );
    });
  }

  watch(id: string, listener: () => void): () => void {
    return this.store.watch(id, listener);
  }

  describe(task: Task): JsonObject {
    return describeTask(task, this.#keepMs);
  }

  /** To anyone but its caller, a task does not exist. */
  async find(id: string, principal: Principal): Promise<Task> {
    const task = await this.get(id);
    if (task?.principal.id !== principal.id)
      throw new RpcError(RpcCode.invalidParams, "This task has expired or never existed.");
    authorise(principal, { name: task.tool, scopes: task.scopes });
    if (!task.ending && Date.now() - task.updatedAt > QUIET_MS) void this.store.queue?.ensure(task);
    return task;
  }

  async ownedAmong(ids: readonly string[], principal: Principal): Promise<string[]> {
    const found = await Promise.all([...new Set(ids)].slice(0, MAX_FOLLOWED).map((id) => this.get(id)));
    return found.flatMap((task) => (task?.principal.id === principal.id && mayUse(principal, task) ? task.id : []));
  }

  /** Tells of the task as it is, and then of each change. Returns a function that stops that. */
  follow(id: string, tell: (task: JsonObject) => void): () => void {
    const look = (): void =>
      void this.get(id).then(
        (task) => task && tell(this.describe(task)),
        () => {},
      );
    look();
    return this.watch(id, look);
  }

  /** Answers to what is not being asked are ignored. */
  async answer(id: string, responses: JsonObject): Promise<void> {
    await this.update(id, (task) => {
      const questions = Object.entries(task.questions);
      for (const [shownKey, question] of questions) checkAnswer(shownKey, question, getOwn(responses, shownKey));
      const answers = questions
        .map(([shownKey, question]) => ({
          key: question.key,
          question: fingerprintOf(question),
          answer: getOwn(responses, shownKey),
        }))
        .filter(({ answer }) => answer !== undefined);
      const open = questions.filter(([shownKey]) => getOwn(responses, shownKey) === undefined);
      return answers.length === 0
        ? undefined
        : { ...task, questions: Object.fromEntries(open), answers: [...task.answers, ...answers] };
    });
  }

  async cancel(id: string): Promise<void> {
    let before: Task | undefined;
    const after = await this.update(id, (task) => {
      before = task;
      return ended(
        task,
        { status: "cancelled" },
        task.attempts > 0 ? "Cancelled. It may have done part of its work." : "Cancelled before it began.",
      );
    });
    if (!before || after?.ending?.status !== "cancelled") return;
    const { runner, attempts } = before;
    if (runner === undefined ? attempts === 0 : await this.store.queue?.isGone(runner))
      this.#record(before, "cancelled");
  }

  leaveQueue(): void {
    this.#isStopping = true;
    this.store.queue?.stop();
  }

  /** Resolves when no task runs here. Only work that could be harmed by stopping is waited for. */
  async drain(): Promise<void> {
    this.leaveQueue();
    const since = new Map<TaskRun, number>();
    const sweep = (): void => {
      for (const run of this.#runs.keys()) {
        if (run.isUnrecorded && !since.has(run)) {
          since.set(run, Date.now());
          const message = `Redis must record how this task ended. The server waits ${RECORD_MS / 1000} s for that.`;
          this.core.log.write("warn", "shutdown.waiting", { task: run.task.id, message });
        }
        const isLost = Date.now() - (since.get(run) ?? Infinity) > RECORD_MS;
        if (isLost && !run.isAbandoned) this.core.log.write("error", "task.unrecorded", { task: run.task.id });
        if (run.task.isRepeatable || run.isWaiting || isLost) this.#abandon(run);
      }
    };
    const sweeper = setInterval(sweep, 100);
    sweep();
    while (this.#runs.size + this.#resuming.size > 0)
      await Promise.allSettled([...this.#runs.values(), ...this.#resuming]);
    clearInterval(sweeper);
  }

  abandonAll(): void {
    for (const run of this.#runs.keys()) this.#abandon(run);
  }

  /** With a shared queue, the replica that ends the task records its call. */
  #abandon(run: TaskRun): void {
    run.abandon(this.store.queue ? "moved" : "cancelled");
  }

  /** For a task that ends while no replica runs it. */
  #record(task: Task, outcome: CallOutcome): void {
    const id = task.call?.id ?? task.id;
    const caller = { principal: task.principal, logFields: { task: task.id } };
    this.core.records.emit({
      kind: "tool",
      id,
      name: task.tool,
      caller,
      outcome,
      code: undefined,
      ms: Date.now() - task.createdAt,
    });
  }

  #newTask(tool: ToolEntry, { principal, answered }: TaskCaller, mayMove: boolean): Task {
    const now = Date.now();
    return {
      format: 1,
      id: crypto.randomUUID(),
      tool: tool.name,
      scopes: tool.scopes,
      principal,
      // The state that it works on would be gone with its replica.
      isRepeatable: mayMove && isSafeToRepeat(tool.hints) && !this.core.catalog.isTiedToProcess(tool),
      attempts: 0,
      questions: {},
      answers: answered.map(([question, answer]) => ({
        key: question.key,
        question: fingerprintOf(question),
        answer,
      })),
      createdAt: now,
      updatedAt: now,
    };
  }

  #track(run: TaskRun, work: Promise<ToolResult>): Promise<boolean> {
    const finished = run.finish(work).finally(() => this.#runs.delete(run));
    this.#runs.set(run, finished);
    return finished;
  }

  /** Runs a task that nobody runs, if that is safe. Resolves with whether the queue is done with it. */
  async #resume(id: string): Promise<boolean> {
    const queue = this.store.queue!;
    const seen = await this.get(id);
    if (!seen || seen.ending) return true;
    const isHere = [...this.#runs.keys()].some((run) => run.task.id === id);
    const isOrphan =
      seen.runner === undefined || (seen.runner === queue.self ? !isHere : await queue.isGone(seen.runner));
    // During an upgrade, only some replicas may have the tool. If none takes it in time, it fails here.
    const isForAnother = !this.core.catalog.findTool(seen.tool) && Date.now() - seen.updatedAt < this.#keepMs;
    if (!isOrphan || isForAnother || this.#isStopping) return false;

    // Only the replica whose write this is may run the handler, and it is written before the handler starts.
    let isMine = false;
    const task = await this.update(id, (old) => {
      isMine = old.attempts === seen.attempts;
      if (!isMine) return undefined;
      if (old.attempts > 0 && (!old.isRepeatable || old.attempts >= MAX_ATTEMPTS)) return withUnknownOutcome(old);
      return { ...old, runner: queue.self, attempts: old.attempts + 1, questions: {}, statusMessage: undefined };
    });
    if (isMine && task?.ending) this.#record(seen, "failed");
    if (!task || task.ending) return true;
    if (!isMine) return false;
    const caller = new TaskCaller(task.principal, task.call!.capabilities, undefined, task.call!.meta);
    caller.run = new TaskRun(this, this.core.log, task, caller.cancellation);
    const work = async (): Promise<ToolResult> =>
      this.callTool(this.core.catalog.tool(task.tool), task.call!.arguments, caller);
    // A person may take an hour, so the job then makes room for others, and only watches.
    const asked = new Promise<false>((resolve) => (caller.run!.onQuestion = () => resolve(false)));
    return Promise.race([this.#track(caller.run, work()), asked]);
  }
}

/** A slip in one answer should not end hours of work. */
function checkAnswer(key: string, { method, params }: Task["questions"][string], answer: unknown): void {
  if (answer === undefined || method !== "elicitation/create") return;
  const { action, content = {} } = answer as { action?: unknown; content?: JsonObject };
  try {
    if (action === "accept") readFormAnswer(params.requestedSchema as JsonObject, content ?? {});
    else if (action !== "decline" && action !== "cancel")
      throw new Error('It needs "action": accept with "content", decline or cancel.');
  } catch (error) {
    throw new RpcError(RpcCode.invalidParams, `"${key}" is still open. ${errorMessage(error)}`);
  }
}

function withUnknownOutcome(task: Task): Task {
  const reason = task.isRepeatable ? `It has been started ${task.attempts} times` : "It is not safe to run again";
  const message = `The replica that ran this task stopped, so its outcome is unknown. ${reason}. Check what it did before you repeat it.`;
  return ended(
    task,
    { status: "failed", error: { code: RpcCode.internal, message, data: { outcome: "unknown" } } },
    message,
  );
}
