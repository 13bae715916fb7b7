/** Ends a call early. It makes an `AbortSignal` only when asked, because most calls never need one and they are slow. */
export class Cancellation {
  reason: Error | undefined;
  #controller: AbortController | undefined;
  #waiting: ((reason: Error) => void)[] | undefined;

  get signal(): AbortSignal {
    if (!this.#controller) {
      this.#controller = new AbortController();
      if (this.reason) this.#controller.abort(this.reason);
    }
    return this.#controller.signal;
  }

  cancel(reason: Error): void {
    if (this.reason) return;
    this.reason = reason;
    for (const reject of this.#waiting ?? []) reject(reason);
    this.#controller?.abort(reason);
  }

  /** Returns a function that withdraws the listener. */
  whenCancelled(listener: (reason: Error) => void): () => void {
    (this.#waiting ??= []).push(listener);
    return () => void (this.#waiting = this.#waiting?.filter((each) => each !== listener));
  }

  /** Settles as the work does, or fails at cancellation, whether or not the work heeds it. */
  race<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.reason) reject(this.reason);
      else (this.#waiting ??= []).push(reject);
      work.then(resolve, reject);
    });
  }
}
