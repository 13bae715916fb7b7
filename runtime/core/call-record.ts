import type { Caller } from "./caller.js";

export type CallKind = "tool" | "resource" | "prompt";

/** `error` is an expected failure and `failed` any other. `paused` waits for a round trip. */
export type CallOutcome = "ok" | "error" | "failed" | "denied" | "refused" | "cancelled" | "paused";

/** It holds no argument. */
export interface CallRecord {
  kind: CallKind;
  id: string;
  name: string;
  caller: Pick<Caller, "principal" | "logFields">;
  outcome: CallOutcome;
  /** The error's code, if it has one. */
  code: string | undefined;
  ms: number;
}
