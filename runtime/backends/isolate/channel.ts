// Calls in both directions between the server and an isolated handler's process.
import util from "node:util";
import {
  errorData,
  Interruption,
  isInterruption,
  isRpcError,
  isToolError,
  RpcError,
  ToolError,
} from "../../contract/errors.js";
import { isObject } from "../../contract/json.js";

type Remote = (...args: never[]) => unknown;

interface Wire extends NodeJS.EventEmitter {
  send?(message: object): unknown;
}

interface Failure {
  kind: "tool" | "rpc" | "interruption" | "other";
  message: string;
  code?: string | number;
  data?: unknown;
}

type Message = { id: number; name: string; args: never[] } | { id: number; value?: unknown; failure?: Failure };

export class Channel {
  /** What the other side may call. */
  readonly offered = new Map<string, Remote>();
  readonly #waiting = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  #sent = 0;
  #closedBy: Error | undefined;

  constructor(private readonly wire: Wire) {
    // The other side may run a model's code, and send anything.
    wire.on("message", (message: Message) => void (isObject(message) && this.#take(message)));
  }

  call<T>(name: string, ...args: unknown[]): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#closedBy) throw this.#closedBy;
      const id = ++this.#sent;
      this.wire.send!({ id, name, args });
      this.#waiting.set(id, { resolve, reject });
    });
  }

  /** Makes a function callable from the other side, and returns its name there. */
  offer(remote: Remote): string {
    const name = `callback ${++this.#sent}`;
    this.offered.set(name, remote);
    return name;
  }

  close(reason: Error): void {
    this.#closedBy = reason;
    for (const waiting of this.#waiting.values()) waiting.reject(reason);
    this.#waiting.clear();
  }

  async #take(message: Message): Promise<void> {
    const { id } = message;
    if (!("name" in message)) {
      const waiting = this.#waiting.get(id);
      this.#waiting.delete(id);
      return message.failure ? waiting?.reject(revive(message.failure)) : waiting?.resolve(message.value);
    }
    try {
      const remote = this.offered.get(message.name);
      if (!remote) throw new Interruption("The call is over.");
      const value = await remote(...message.args);
      if (!this.#closedBy) this.wire.send!({ id, value });
    } catch (error) {
      if (!this.#closedBy) this.wire.send!({ id, failure: flatten(error) });
    }
  }
}

function flatten(error: unknown): Failure {
  if (isInterruption(error)) return { kind: "interruption", message: error.message };
  if (!isToolError(error) && !isRpcError(error)) return { kind: "other", message: util.inspect(error) };
  const data = errorData(error.data);
  return { kind: isToolError(error) ? "tool" : "rpc", message: error.message, code: error.code, data };
}

function revive({ kind, message, code, data }: Failure): Error {
  if (kind === "tool") return new ToolError(message, { code: code as string | undefined, data });
  if (kind === "rpc") return new RpcError(code as number, message, data);
  return kind === "interruption" ? new Interruption(message) : new Error(`In the isolated process: ${message}`);
}
