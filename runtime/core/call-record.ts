import type { Caller } from "./caller.js";

export type CallKind = "tool" | "resource" | "prompt";

/** `error` is an expected failure and `failed` any other. `paused` waits for a round trip. */
export type CallOutcome = "ok" | "error" | "failed" | "denied" | "refused" | "cancelled" | "paused";

let idStart: string | undefined;
let idCount = 0;

/** A UUID that ends in a count, since a wholly random one is slow to make. It opens nothing. */
export function newCallId(): string {
  return (idStart ??= crypto.randomUUID().slice(0, 24)) + String(idCount++).padStart(12, "0");
}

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
