import { type ChildProcess, spawn } from "node:child_process";
import type { CoreLimits, FromServer, Router, Server, ToServer } from "toolwright/internal/dev";

const START_MS = 30_000;
/** Longer than a server allows its own clean-up. */
const STOP_MS = 8000;
const CANCEL_MS = 2000;

/** One server's process. It ends when `dev` does, however that ends. */
export class Child implements Server {
  /** Rejects if the process ends first, or takes too long. */
  readonly ready: Promise<CoreLimits>;
  /** Resolves with the exit code or signal, once all that it sent has been heard. */
  readonly ended: Promise<string>;
  questionPrefix = "";
  isStopping = false;
  readonly #process: ChildProcess;

  constructor(args: readonly string[], env: NodeJS.ProcessEnv, router: Router) {
    const child = (this.#process = spawn(process.execPath, args, {
      env: { ...env, TOOLWRIGHT_DEV: String(process.pid) },
      stdio: ["ignore", 2, 2, "ipc"],
      serialization: "advanced",
      // In a group of its own it does not hear the terminal's Ctrl-C, and would otherwise be told to stop twice.
      detached: process.platform !== "win32",
      windowsHide: true,
    }));
    this.ended = new Promise((resolve) => {
      child.on("error", (error) => resolve(error.message));
      child.on("close", (code, signal) => resolve(signal ?? `exit code ${code}`));
    });
    const impatience = this.#killAfter(START_MS);
    this.ready = new Promise((resolve, reject) => {
      void this.ended.then((status) => reject(new Error(`The server did not start (${status}).`)));
      // A handler's library may send messages of its own to a parent, and the router ignores those.
      child.on("message", (message: FromServer | null) => {
        if (message?.type !== "ready" || this.questionPrefix) return message && router.hear(this, message);
        clearTimeout(impatience);
        this.questionPrefix = message.questionPrefix;
        resolve(message.limits);
      });
    });
  }

  /** A failure means that the process has ended, which `ended` tells. */
  tell(message: ToServer): void {
    this.#process.send(message, () => {});
  }

  /** `stop` lets its calls finish. */
  end(type: "stop" | "cancel"): void {
    this.isStopping = true;
    this.tell({ type });
    if (type === "cancel") this.#killAfter(CANCEL_MS);
  }

  retire(): void {
    this.end("stop");
    this.#killAfter(STOP_MS);
  }

  /** A handler in an endless loop hears nothing gentler. */
  kill(): void {
    this.#process.kill("SIGKILL");
  }

  #killAfter(ms: number): NodeJS.Timeout {
    return setTimeout(() => this.kill(), ms).unref();
  }
}
