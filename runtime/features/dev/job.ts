import { AsyncLocalStorage } from "node:async_hooks";
import type { HttpResponse, ResponseHeaders } from "../../protocol/http/types.js";
import type { Forwarded, FromServer, ResponseCall, SessionNews } from "./messages.js";

/** What differs between stdio and HTTP. */
export interface Transport {
  serve(request: Forwarded, job: Job): Promise<void>;
  restore(news: SessionNews): void;
  /** Resolves when calls have finished. */
  finish(): Promise<void>;
}

export const currentJob = new AsyncLocalStorage<Job>();

/** It cannot fail: a server ends when `dev` has gone. */
export function tellDev(message: FromServer): void {
  process.send!(message, () => {});
}

/** A job as its server sees it: a response that `dev` holds. */
export class Job implements HttpResponse {
  status: number | undefined;
  isClosed = false;
  readonly isCongested = false;
  /** The client has had the next message from an earlier server. */
  skipsNext = false;
  readonly #listeners: (() => void)[] = [];

  constructor(
    readonly id: number,
    readonly isResumed: boolean,
  ) {}

  setHeader(name: string, value: string | number): void {
    this.#call("setHeader", name, value);
  }

  send(status: number, headers?: ResponseHeaders, body?: string | Uint8Array): void {
    this.#call("send", (this.status = status), headers, body);
  }

  stream(headers: ResponseHeaders): void {
    this.status = 200;
    this.#call("stream", headers);
  }

  write(text: string): void {
    if (!this.skipsNext) this.#call("write", text);
    this.skipsNext = false;
  }

  end(): void {
    this.#call("end");
  }

  abort(): void {
    this.#call("abort");
  }

  onClose(listener: () => void): void {
    this.#listeners.push(listener);
  }

  close(): void {
    this.isClosed = true;
    for (const listener of this.#listeners) listener();
  }

  #call(...call: ResponseCall): void {
    tellDev({ type: "respond", id: this.id, call });
  }
}
