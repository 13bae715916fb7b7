import type { ChildProcess } from "node:child_process";
import type { Duplex, Readable, Writable } from "node:stream";
import type { Core } from "../core/core.js";
import { isObject, type JsonObject } from "../contract/json.js";
import { withBigIntegersQuoted, writeJson } from "../contract/numerals.js";
import { nestsDeeperThan } from "../contract/json-depth.js";
import { LineReader, TOO_LONG } from "../parsers/line-reader.js";
import { describeExit, tailOf } from "./owned-process.js";

/** How long a worker whose input has ended may take to leave by itself. Hosts allow the server about 500 ms. */
const EXIT_GRACE_MS = 250;
/** How long the last output of a dead worker is waited for. */
const DRAIN_MS = 200;

export type Answer = { result: unknown } | { error: JsonObject } | { unreadable: string } | { lost: string };

export interface ConnectionEvents {
  notified(method: string, params: JsonObject): void;
  /** The worker went away unasked. It is told once, with the cause in words. */
  crashed(cause: string): void;
}

/** JSON-RPC lines to one worker, with one request under way at a time. */
export class WorkerConnection {
  readonly pid: number | undefined;
  readonly ended: Promise<void>;
  readonly #output: Writable;
  #pending: { id: number; settle(answer: Answer): void } | undefined;
  #requests = 0;
  #isStopping = false;
  #hasCrashed = false;

  constructor(
    private readonly core: Pick<Core, "limits" | "log">,
    private readonly peer: ChildProcess | Duplex,
    private readonly logged: JsonObject,
    private readonly events: ConnectionEvents,
  ) {
    const isOwn = "spawnfile" in peer;
    this.pid = isOwn ? peer.pid : undefined;
    this.#output = isOwn ? peer.stdin! : peer;
    this.#read(isOwn ? peer.stdout! : peer);
    this.ended = (isOwn ? this.#endOfProcess(peer) : this.#endOfStream(peer)).then((cause) => {
      if (this.#hasCrashed) events.crashed(cause);
      this.#settle({ lost: cause });
    });
  }

  get isUsable(): boolean {
    return !this.#isStopping && !this.#hasCrashed;
  }

  request(method: string, params: object | undefined): Promise<Answer> {
    const id = ++this.#requests;
    this.#send({ id, method, params });
    return new Promise((settle) => (this.#pending = { id, settle }));
  }

  interrupt(): void {
    if (this.#pending) this.#send({ method: "cancel", params: { id: this.#pending.id } });
  }

  stop(isUrgent: boolean): Promise<void> {
    this.#isStopping = true;
    const { peer } = this;
    const kill = (): unknown => ("spawnfile" in peer ? peer.kill() : peer.destroy());
    if (isUrgent || this.#pending) kill();
    else {
      this.#output.end();
      const timer = setTimeout(kill, EXIT_GRACE_MS);
      void this.ended.then(() => clearTimeout(timer));
    }
    return this.ended;
  }

  #send(message: JsonObject): void {
    this.#output.write(`${writeJson({ jsonrpc: "2.0", ...message }, message.params)}\n`);
  }

  #settle(answer: Answer): void {
    const pending = this.#pending;
    this.#pending = undefined;
    pending?.settle(answer);
  }

  #read(input: Readable): void {
    const { maxMessageBytes } = this.core.limits;
    const reader = new LineReader(maxMessageBytes);
    input.on("data", (chunk: Buffer) => {
      reader.push(chunk);
      for (let line = reader.next(); line !== undefined; line = reader.next()) {
        if (line === TOO_LONG) this.#settle({ unreadable: `larger than ${maxMessageBytes} bytes` });
        else this.#take(line.toString());
      }
    });
  }

  #take(line: string): void {
    const { limits, log } = this.core;
    if (nestsDeeperThan(line, limits.maxJsonDepth))
      return this.#settle({ unreadable: `nested more than ${limits.maxJsonDepth} deep` });
    let message: unknown;
    try {
      message = JSON.parse(withBigIntegersQuoted(line));
    } catch {
      // Python, for one, writes NaN where JSON has no number.
      if (/^\s*\{.*"(result|error)"\s*:/.test(line)) return this.#settle({ unreadable: "not valid JSON" });
    }
    if (isObject(message) && typeof message.method === "string") {
      this.events.notified(message.method, isObject(message.params) ? message.params : {});
    } else if (isObject(message) && this.#pending && message.id === this.#pending.id) {
      this.#settle(isObject(message.error) ? { error: message.error } : { result: message.result });
    } else log.write("debug", "worker.stray-output", { ...this.logged, text: line.slice(0, 2000) });
  }

  #noticeEnd(): void {
    if (!this.isUsable) return;
    this.#hasCrashed = true;
    this.core.log.write("error", "worker.crashed", { ...this.logged, pid: this.pid });
  }

  async #endOfProcess(child: ChildProcess): Promise<string> {
    const { log } = this.core;
    const stderr = tailOf(child.stderr);
    if (log.isDebugging)
      child.stderr!.on("data", (text) => log.write("debug", "worker.stderr", { ...this.logged, text }));
    // A worker that has closed its output can answer no more, and is given a moment to end with its own status.
    child.stdout!.once("end", () => {
      this.#noticeEnd();
      setTimeout(() => child.kill(), DRAIN_MS).unref();
    });
    const closed = new Promise((resolve) => child.once("close", resolve));
    await new Promise((resolve) => child.once("exit", resolve));
    this.#noticeEnd();
    await Promise.race([closed, new Promise((resolve) => setTimeout(resolve, DRAIN_MS).unref())]);
    const { exitCode, signalCode } = child;
    const status = { ...this.logged, pid: this.pid, exitCode, signal: signalCode };
    log.write(
      this.#hasCrashed ? "warn" : "debug",
      "worker.reaped",
      this.#hasCrashed ? { ...status, stderr: stderr() } : status,
    );
    return `crashed with ${describeExit(exitCode, signalCode)}.${stderr() && ` The end of its stderr:\n${stderr()}\n`}`;
  }

  async #endOfStream(stream: Duplex): Promise<string> {
    await new Promise((resolve) => stream.on("error", resolve).once("end", resolve).once("close", resolve));
    this.#noticeEnd();
    stream.destroy();
    return "closed its connection.";
  }
}
