/** A timer that keeps no process alive. Outside Node a timer may be a number, and keeps none anyway. */
export function inBackground(timer: NodeJS.Timeout): NodeJS.Timeout {
  (timer as Partial<NodeJS.Timeout>).unref?.();
  return timer;
}

/** Rejects as soon as the signal aborts. */
export function sleep(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const abort = (): void => {
      clearTimeout(timer);
      reject(signal.reason);
    };
    const timer = setTimeout(() => resolve(signal.removeEventListener("abort", abort)), ms);
    signal.addEventListener("abort", abort, { once: true });
  });
}
