import type { ChildProcess } from "node:child_process";
import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/client";
import { isObject } from "../../contract/json.js";
import { untagged, withBigIntegersQuoted } from "../../contract/numerals.js";
import { DEFAULT_LIMITS } from "../../core/options.js";
import { describeExit, tailOf } from "../../pool/owned-process.js";
import { LineReader, TOO_LONG } from "../../parsers/line-reader.js";

const EXIT_GRACE_MS = 250;

/** The SDK's own transport would leave a server's children behind. `stderr` and `pid` tell it that this is stdio. */
export class OwnedStdioTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  readonly stderr: () => string;
  readonly pid: number | undefined;
  readonly #closed: Promise<unknown>;
  #fault: string | undefined;

  constructor(private readonly child: ChildProcess) {
    this.pid = child.pid;
    this.stderr = tailOf(child.stderr);
    this.#closed = new Promise((resolve) => child.once("close", resolve)).then(() => this.onclose?.());
  }

  /** What is known of why the server is gone. */
  get exitDetails(): string {
    const { exitCode, signalCode } = this.child;
    const status =
      exitCode === null && signalCode === null ? "" : ` It ended with ${describeExit(exitCode, signalCode)}.`;
    return `${this.#fault ?? status}${this.stderr() && ` The end of its stderr:\n${this.stderr()}`}`;
  }

  async start(): Promise<void> {
    const reader = new LineReader(DEFAULT_LIMITS.maxMessageBytes);
    this.child.stdout!.on("data", (chunk: Buffer) => {
      reader.push(chunk);
      for (let line = reader.next(); line !== undefined; line = reader.next()) {
        if (line !== TOO_LONG) this.#take(line.toString());
        else {
          // There is no telling which call it answered.
          this.#fault = " It sent a message of over 16 MiB, and was stopped.";
          this.child.kill();
        }
      }
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.child.stdin!.write(`${untagged(JSON.stringify(message))}\n`);
  }

  async close(): Promise<void> {
    this.child.stdin!.end();
    const killer = setTimeout(() => this.child.kill(), EXIT_GRACE_MS);
    await this.#closed;
    clearTimeout(killer);
  }

  #take(line: string): void {
    let message: unknown;
    try {
      message = JSON.parse(withBigIntegersQuoted(line));
    } catch {
      // Many servers print a banner.
    }
    if (isObject(message) && message.jsonrpc === "2.0") this.onmessage?.(message as JSONRPCMessage);
  }
}
