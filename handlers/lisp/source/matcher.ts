// A caller's pattern runs on another thread, where it cannot stall the server and can be stopped in mid-match.
import { on } from "node:events";
import { Worker } from "node:worker_threads";
import { ToolError } from "toolwright/runtime";
import matcherFile from "../../../generated/standalone/matcher.mjs";
import type { Job, Message, Report } from "./matcher.standalone.js";

/** Starting a thread costs as much as searching a large project, so one is kept. */
let idle: Worker | undefined;

async function takeThread(): Promise<Worker> {
  const kept = idle;
  idle = undefined;
  return kept ?? new Worker(await matcherFile(), { execArgv: [] });
}

/** Runs jobs until a deadline or the end of the call. */
export class Matcher {
  readonly #deadline: AbortSignal;
  readonly #stop: AbortSignal;

  constructor(
    private readonly seconds: number,
    private readonly callSignal: AbortSignal,
  ) {
    this.#deadline = AbortSignal.timeout(Math.ceil(seconds * 1000));
    this.#stop = AbortSignal.any([this.#deadline, callSignal]);
  }

  /** Throws if the call itself has ended. */
  isOutOfTime(): boolean {
    this.callSignal.throwIfAborted();
    return this.#deadline.aborted;
  }

  /** A job's reports. They end with `done`, unless time runs out. */
  async *run(job: Job): AsyncGenerator<Report> {
    if (this.isOutOfTime()) return;
    const worker = await takeThread();
    let isDone = false;
    try {
      worker.ref();
      const unread = new Int32Array(new SharedArrayBuffer(4));
      worker.postMessage({ ...job, unread } satisfies Message);
      for await (const [report] of on(worker, "message", { signal: this.#stop }) as AsyncIterable<[Report]>) {
        if (report.kind === "failed")
          throw new ToolError(`The pattern could not be matched: ${report.reason}. Simplify it.`, {
            code: "bad-pattern",
          });
        if (report.kind === "hit" && Atomics.sub(unread, 0, 1) === 1) Atomics.notify(unread, 0);
        isDone = report.kind === "done";
        yield report;
        if (isDone) return;
      }
    } catch (error) {
      if (!this.isOutOfTime()) throw error;
    } finally {
      if (isDone && !idle) (idle = worker).unref();
      else void worker.terminate();
    }
  }

  /** The indexes of the texts that match. */
  async matching(pattern: RegExp, texts: string[]): Promise<number[]> {
    let indexes: number[] | undefined;
    for await (const report of this.run({ pattern, texts })) if (report.kind === "matched") indexes = report.indexes;
    if (indexes) return indexes;
    throw new ToolError(`The pattern was stopped after ${this.seconds} s. ${RUNAWAY_ADVICE}`, {
      code: "pattern-timeout",
    });
  }
}

export const RUNAWAY_ADVICE = "A repetition inside another, as in (a+)+, can take for ever.";
