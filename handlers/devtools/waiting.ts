import { setTimeout as sleep } from "node:timers/promises";
import { isRefusal } from "./connection.js";

const POLL_MS = 30;

export interface Patience {
  timeoutMs: number;
  signal: AbortSignal;
}

/** The outcome of `work`, or undefined once the time has passed. */
export async function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((resolve) => (timer = setTimeout(() => resolve(undefined), ms)));
  try {
    return await Promise.race([work, late]);
  } finally {
    clearTimeout(timer);
  }
}

/** Tries until there is a result, at least once. Asking from outside the page lets a wait outlast a navigation. */
export async function poll<T>(
  { timeoutMs, signal }: Patience,
  attempt: () => Promise<T | undefined>,
): Promise<T | undefined> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    signal.throwIfAborted();
    const outcome = await attempt().catch(ignoreLostDocument);
    if (outcome !== undefined || performance.now() >= deadline) return outcome;
    await sleep(POLL_MS);
  }
}

/** The protocol has no code for a document that went away under a command, only these words. */
export function isLostDocument(error: unknown): boolean {
  return isRefusal(error) && /context|navigated|no frame|find object|active page/i.test(error.message);
}

export function ignoreLostDocument(error: unknown): undefined {
  if (!isLostDocument(error)) throw error;
  return undefined;
}
