// Waits for the server to die, and then kills what it left. There is one for the whole process.
import childProcess, { type ChildProcess } from "node:child_process";
import fs from "node:fs";
import type { Socket } from "node:net";
import path from "node:path";
import type { Lifetime } from "./windows-trees.js";

export class Watchdog {
  readonly mark = `${process.pid}-${Math.random().toString(36).slice(2)}-`;
  readonly #roots = new Set<Lifetime | [pid: number]>();
  #child: ChildProcess | undefined;
  started = 0;

  /** Each program has `mark` at the start of this variable. */
  constructor(
    private readonly program: string,
    private readonly variable: string,
  ) {}

  get size(): number {
    return this.#roots.size;
  }

  /** Starts it, also after it has failed to start or been killed. */
  ensure(): void {
    if (this.#child) return;
    // The file is opened now, since it may be deleted while the server runs.
    const source = fs.openSync(this.program, "r");
    // A shell waits in a fraction of the memory that Node needs.
    const wait =
      'while read line; do pids=$line; done; [ -z "$pids" ] || exec "$0" --input-type=module - "$1" $pids <&3';
    const [runner, ...args] =
      process.platform === "win32"
        ? [process.execPath, this.program]
        : ["/bin/sh", "-c", wait, process.execPath, `${this.variable}=${this.mark}`];
    try {
      this.#child = childProcess.spawn(runner, args, {
        cwd: path.parse(process.execPath).root,
        detached: true,
        windowsHide: true,
        stdio: ["pipe", "ignore", "ignore", source],
        env: { ...process.env, NODE_OPTIONS: "" },
      });
    } finally {
      fs.closeSync(source);
    }
    const forget = (): void => (this.#child = undefined);
    this.#child.on("error", forget).on("exit", forget).unref();
    (this.#child.stdin as Socket | null | undefined)?.on("error", () => {}).unref();
  }

  /** Takes a process's number, and on Windows its times. Returns what ends the watch. */
  watch(root: Lifetime | [pid: number]): () => void {
    const tell = (): void => void this.#child?.stdin?.write(`${[...this.#roots].join(" ")}\n`);
    this.#roots.add(root);
    tell();
    return () => {
      if (this.#roots.delete(root)) tell();
    };
  }
}
