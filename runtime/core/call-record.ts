import type { Caller } from "./caller.js";

/** `error` is an expected failure and `failed` any other. `paused` waits for a round trip. */
export type CallOutcome = "ok" | "error" | "failed" | "denied" | "refused" | "cancelled" | "paused";

/** It holds no argument. */
export interface CallRecord {
  name: string;
  caller: Caller;
  outcome: CallOutcome;
  ms: number;
}
