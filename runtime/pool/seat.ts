import type { Call } from "../core/call.js";
import { LOG_LEVELS } from "../core/caller.js";
import type { KillOutcome, WorkerPlan } from "./workers.js";
import type { WorkerRules } from "../contract/definition.js";
import { isInterruption, isToolError, ToolError } from "../contract/errors.js";
import { isObject, type JsonObject } from "../contract/json.js";
import { LONGEST_TIMER_MS } from "../core/options.js";
import type { SessionState } from "../core/session.js";
import type { Answer, Link } from "./link.js";
import type { Member } from "./member.js";

/** How long an interrupted worker may take to answer before it is killed. */
const YIELD_GRACE_MS = 1500;
/** The error code with which a worker says that it stopped at `cancel`. */
const INTERRUPTED = -32800;
/** A shared worker may be lost any number of times while one of its sessions is away. */
const MOST_UNTOLD = 10;

export type PoolRules = WorkerRules & Pick<WorkerPlan, "onStatus" | "excusesCrash">;

type Execution = "not-executed" | "execution-unknown" | "completed";

const IN_WORDS: Record<Execution, string> = {
  "not-executed": "This call was not run, and is safe to send again.",
  "execution-unknown": "This call may have done part of its work.",
  completed: "",
};

/** The place of one session in a pool, or of all sessions in a shared one: its worker, its queue and its breaker. */
export class Seat {
  member: Member | undefined;
  /** For each session that has used the worker, the losses that it has not been told of. */
  readonly untold = new Map<SessionState, string[]>();
  #crashTimes: number[] = [];
  #queue: Promise<unknown> = Promise.resolve();
  #calls = 0;
  #isReleased = false;
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly rules: PoolRules,
    private readonly takeMember: () => Member,
  ) {}

  /** A worker runs one call at a time. A call that is cancelled while it waits its turn is never sent. */
  call(call: Call, method: string, params: object | undefined): Promise<unknown> {
    const turn = new Turn(call);
    this.#calls++;
    const outcome = this.#queue.then(() => this.#run(turn, method, params));
    const leave = (): void => {
      turn.end();
      if (--this.#calls === 0) this.#restartIdleTimer();
    };
    this.#queue = outcome.then(leave, leave);
    return Promise.race([outcome, turn.dropped]);
  }

  async kill(session: SessionState, replace: boolean): Promise<KillOutcome> {
    const { member } = this;
    const notices = this.untold.get(session)?.splice(0) ?? [];
    this.#crashTimes = [];
    if (member) this.#lose(member, "was killed on request.", session);
    await member?.stop(true);
    if (replace) await this.#bind().ready;
    return { killed: member !== undefined, wasStarting: member !== undefined && !member.link, notices };
  }

  async release(): Promise<void> {
    this.#isReleased = true;
    clearTimeout(this.#idleTimer);
    const { member } = this;
    this.member = undefined;
    await member?.stop();
  }

  async #run(turn: Turn, method: string, params: object | undefined): Promise<unknown> {
    const { call } = turn;
    if (this.member?.link?.isUsable === false) await this.member.link.ended;
    if (turn.reason) throw turn.reason;
    const untold = this.untold.get(call.session)?.splice(0) ?? [];
    if (untold.length > 0) throw failure("worker-lost", untold.join("\n"), "not-executed");
    const member = this.#bind();
    const link = member.link ?? (await this.#waitForStart(call, member));
    if (turn.reason) throw turn.reason;
    // A worker that died as it started has left its cause, which the first lines above tell.
    if (!link.isUsable) return this.#run(turn, method, params);

    member.onNotification = (name, sent) => relay(call, name, sent);
    let killer: NodeJS.Timeout | undefined;
    const answering = link.request(method, params);
    turn.interrupt = () => {
      link.interrupt();
      killer ??= setTimeout(() => {
        this.#lose(
          member,
          `did not stop when it was interrupted, and was ${member.isBorrowed ? "disconnected" : "killed"}.`,
        );
        void member.stop(true);
      }, YIELD_GRACE_MS);
      return answering;
    };
    const answer = await answering;
    clearTimeout(killer);
    member.onNotification = undefined;
    return this.#read(answer, turn, member);
  }

  #read(answer: Answer, { call, reason }: Turn, member: Member): unknown {
    // Work that ends at the last moment still counts.
    if ("result" in answer) return answer.result;
    const timeout = isToolError(reason) && reason.code === "timeout" ? `${reason.message.split(" It may")[0]} ` : "";
    if ("lost" in answer) {
      // A cancelled call has no reply, so the loss is left for the next one to tell.
      if (isInterruption(call.caller.cancellation.reason)) throw call.caller.cancellation.reason;
      const told = this.untold.get(call.session)?.splice(0).join("\n") || `${member.title} was stopped.`;
      throw failure(timeout ? "timeout" : "worker-lost", timeout + told, "execution-unknown");
    }
    if ("unreadable" in answer)
      throw failure(
        "bad-answer",
        `The answer of ${member.title} is ${answer.unreadable}. The worker goes on.`,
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

  #bind(): Member {
    if (this.member?.isUsable || this.member?.link) return this.member;
    // A handler may outlive its session, and nothing would ever stop a worker that it took then.
    if (this.#isReleased) throw failure("worker-lost", "The session has ended.", "not-executed");
    const { crashes, seconds } = this.rules.breaker;
    this.#crashTimes = this.#crashTimes.filter((time) => Date.now() - time < seconds * 1000);
    if (this.#crashTimes.length >= crashes) {
      const wait = Math.ceil(seconds - (Date.now() - this.#crashTimes[0]!) / 1000);
      const message = `The circuit breaker is open: this session's workers crashed ${crashes} times in ${seconds} s. It closes in ${wait} s, or when the worker is killed on request.`;
      throw failure("breaker-open", message, "not-executed");
    }
    const member = this.takeMember();
    member.onCrash = (cause) => {
      if (this.member === member && !this.rules.excusesCrash?.(member.details)) this.#crashTimes.push(Date.now());
      this.#lose(member, cause);
    };
    this.member = member;
    this.#restartIdleTimer();
    return member;
  }

  /** A first start may have to build the worker, which is not the call's own time. */
  async #waitForStart(call: Call, member: Member): Promise<Link> {
    call.deadline?.pause();
    try {
      return await member.ready;
    } catch (error) {
      if (this.member === member) this.member = undefined;
      throw isToolError(error) ? failure(error.code ?? "worker-error", error.message, "not-executed") : error;
    } finally {
      call.deadline?.resume();
    }
  }

  #lose(member: Member, cause: string, knownTo?: SessionState): void {
    if (this.member !== member) return;
    this.member = undefined;
    const sequel = member.isBorrowed
      ? "The next call connects again."
      : `Its state is lost, and the next call gets a new one. ${this.rules.afterLoss ?? ""}`;
    const notice = `${member.title} ${cause}${cause.endsWith("\n") ? "" : " "}${sequel}`.trim();
    for (const [session, notices] of this.untold)
      if (session !== knownTo && notices.push(notice) > MOST_UNTOLD) notices.shift();
  }

  #restartIdleTimer(): void {
    const { idle, shared } = this.rules;
    if (idle === 0 || shared || !this.member) return;
    this.#idleTimer ??= setTimeout(() => this.#releaseIdle(), Math.min(idle * 1000, LONGEST_TIMER_MS)).unref();
    this.#idleTimer.refresh();
  }

  #releaseIdle(): void {
    const { member } = this;
    if (!member || this.#calls > 0) return;
    this.#lose(member, `was released after ${this.rules.idle} s with no call.`);
    void member.stop();
  }
}

/** One call's wait for its answer, and the two ways in which it is cut short. */
class Turn {
  reason: Error | undefined;
  /** Set once the request has been sent. Resolves when the worker has answered or died. */
  interrupt: (() => Promise<unknown>) | undefined;
  /** Rejects if the call is cut short before it is sent. */
  readonly dropped: Promise<never>;
  readonly end: () => void;

  constructor(readonly call: Call) {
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
                `${call.name} timed out while the worker was busy with an earlier call.`,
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
  return new ToolError(`${message} ${IN_WORDS[execution]}`.trim(), {
    code,
    data: { execution_status: execution, ...details },
  });
}

function relay({ feedback }: Call, method: string, { done, total, message, level }: JsonObject): void {
  const text = typeof message === "string" ? message : undefined;
  if (method === "progress") feedback.progress(Number(done), total as number | undefined, text);
  if (method === "log" && text !== undefined) feedback.log(LOG_LEVELS.find((known) => known === level) ?? "info", text);
}
