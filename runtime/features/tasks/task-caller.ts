import type { Principal } from "../../contract/principal.js";
import type { Caller, Capability, LogLevel, Question } from "../../core/caller.js";
import type { Call } from "../../core/pipeline/call.js";
import { Cancellation } from "../../core/cancellation.js";
import type { TaskRun } from "./run.js";

/** The far side of a call that may become a task: its request at first, if it has one here, and the task from then on. */
export class TaskCaller implements Caller {
  readonly cancellation = new Cancellation();
  readonly session = undefined;
  /** What the request was asked and has answered. */
  readonly answered: [Question, unknown][] = [];
  run: TaskRun | undefined;
  /** Absent for a task from the queue. With `mayQueue` no handler has run, and it may end here to run elsewhere. */
  startTask: ((call: Call, mayQueue: boolean) => Promise<void>) | undefined;
  /** From here on the request's end, when its reply has gone, is not the call's. */
  readonly detach: () => void;

  constructor(
    readonly principal: Principal,
    private readonly capabilities: readonly Capability[],
    readonly origin?: Caller,
    readonly meta = origin?.meta,
  ) {
    if (origin?.cancellation.reason) this.cancellation.cancel(origin.cancellation.reason);
    this.detach = origin?.cancellation.whenCancelled((reason) => this.cancellation.cancel(reason)) ?? (() => {});
  }

  get callId(): string | undefined {
    return this.run?.task.call?.id;
  }

  get logFields(): Caller["logFields"] {
    return { task: this.run?.task.id };
  }

  supports(capability: Capability): boolean {
    return this.capabilities.includes(capability);
  }

  async ask(question: Question): Promise<unknown> {
    if (this.run) return this.run.ask(question);
    const answer = await this.origin!.ask(question);
    this.answered.push([question, answer]);
    return answer;
  }

  progress(done: number, total: number | undefined, message: string | undefined): void {
    (this.run ?? this.origin)!.progress(done, total, message);
  }

  log(level: LogLevel, message: string): boolean {
    return !this.run && this.origin!.log(level, message);
  }
}
