import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";

const START_MS = 30_000;
/** Longer than a server allows its own clean-up. */
const STOP_MS = 8000;
const CANCEL_MS = 2000;

export interface Launch {
  program: string;
  flags: readonly string[];
  env: NodeJS.ProcessEnv;
}

let started = 0;

/** One server's process. It ends when its stdin does. */
export class Child {
  readonly number = ++started;
  readonly process: ChildProcessWithoutNullStreams;
  /** Resolves with the exit code or signal, once all that it wrote has been read. */
  readonly ended: Promise<string>;
  hasEnded = false;
  isStopping = false;
  #holds = 0;
  #isRetired = false;

  constructor(args: readonly string[], env: NodeJS.ProcessEnv) {
    // In a group of its own it does not hear the terminal's Ctrl-C, and would otherwise be told to stop twice.
    const child = spawn(process.execPath, args, { env, detached: process.platform !== "win32", windowsHide: true });
    this.process = child;
    child.stdin.on("error", () => {});
    const kill = (): void => void child.kill("SIGKILL");
    process.setMaxListeners(process.getMaxListeners() + 1).on("exit", kill);
    this.ended = new Promise<string>((resolve) => {
      child.on("error", (error) => resolve(error.message));
      child.on("close", (code, signal) => resolve(signal ?? `exit code ${code}`));
      child.on("exit", () => {
        this.hasEnded = true;
        // A process that a handler started may hold the pipes open.
        setTimeout(() => [child.stdout, child.stderr].forEach((pipe) => pipe.destroy()), 500).unref();
      });
    }).finally(() => {
      this.hasEnded = true;
      process.off("exit", kill).setMaxListeners(process.getMaxListeners() - 1);
    });
  }

  /** Rejects if the process ends first, or takes too long. */
  async until<T>(ready: Promise<T>): Promise<T> {
    const impatience = setTimeout(() => this.process.kill("SIGKILL"), START_MS);
    const failed = this.ended.then((status) => Promise.reject(new Error(`The server did not start (${status}).`)));
    return Promise.race([ready, failed]).finally(() => clearTimeout(impatience));
  }

  /** Keeps a retired server until the function that is returned is called. */
  hold(): () => void {
    let isHeld = true;
    this.#holds++;
    return () => {
      if (isHeld && --this.#holds === 0 && this.#isRetired) this.retire();
      isHeld = false;
    };
  }

  /** Stops it as soon as nothing holds it. */
  retire(): void {
    this.#isRetired = true;
    if (this.#holds > 0) return;
    this.stop();
    this.#killAfter(STOP_MS);
  }

  /** Lets its calls finish. */
  stop(): void {
    this.isStopping = true;
    this.process.stdin.end();
  }

  /** A server cancels its calls at a second signal, and two of one kind could arrive as one. */
  cancel(): void {
    this.isStopping = true;
    this.process.kill("SIGTERM");
    this.process.kill("SIGINT");
    this.#killAfter(CANCEL_MS);
  }

  /** A handler in an endless loop hears nothing gentler. */
  #killAfter(ms: number): void {
    setTimeout(() => this.process.kill("SIGKILL"), ms).unref();
  }
}
