// The processes that run one file's statements. Each serves one user at a time.
import type { ChildProcess } from "node:child_process";
import type { Socket } from "node:net";
import { errorMessage } from "../../../contract/errors.js";
import type { BackendParts } from "../../../core/pipeline/invoke.js";
import { describeExit, spawnStarted, tailOf } from "../../../pool/owned-process.js";
import { REPLY_FD, type Reply, type Request } from "./messages.js";

/** So many long statements can run at once before a short one has to wait. */
const MAX_PROCESSES = 16;
const IDLE_MS = 60_000;
const EXIT_GRACE_MS = 1000;
export const LOST = "PROCESS_LOST";

export class SqliteProcess {
  /** Gets each reply, and a failure with the code `LOST` when the process has ended. */
  onReply: (reply: Reply) => void = () => {};
  isAlive = true;
  readonly ended: Promise<void>;
  #loss: Reply | undefined;

  constructor(private readonly child: ChildProcess) {
    const stderr = tailOf(child.stderr, 300);
    let unread = "";
    (child.stdio[REPLY_FD] as Socket).setEncoding("utf8").on("data", (text: string) => {
      const lines = text.split("\n");
      lines[0] = unread + lines[0]!;
      unread = lines.pop()!;
      for (const line of lines) for (const reply of JSON.parse(line) as Reply[]) this.onReply(reply);
    });
    for (const pipe of [child.stdin, child.stderr]) (pipe as Socket).unref();
    this.ended = new Promise((resolve) =>
      child.once("close", (code, signal) => {
        this.isAlive = false;
        const message = `its process ended with ${describeExit(code, signal)} ${stderr()}`.trim();
        this.onReply((this.#loss = { error: { code: LOST, message } }));
        resolve();
      }),
    );
  }

  /** Only a process that is in use keeps the server alive. */
  setInUse(isInUse: boolean): void {
    for (const handle of [this.child, this.child.stdio[REPLY_FD] as Socket]) handle[isInUse ? "ref" : "unref"]();
  }

  send(request: Request): void {
    if (this.#loss) this.onReply(this.#loss);
    else this.child.stdin!.write(`${JSON.stringify(request)}\n`);
  }

  ask(request: Request): Promise<Reply> {
    return new Promise((resolve) => {
      this.onReply = resolve;
      this.send(request);
    });
  }

  kill(): void {
    this.isAlive = false;
    this.child.kill();
  }

  /** It closes the file in good order, if it is free to. */
  async close(): Promise<void> {
    this.isAlive = false;
    this.child.stdin!.end();
    const killer = setTimeout(() => this.kill(), EXIT_GRACE_MS);
    await this.ended;
    clearTimeout(killer);
  }
}

export class Processes {
  readonly #all = new Map<SqliteProcess, NodeJS.Timeout>();
  readonly #free: SqliteProcess[] = [];
  readonly #waiting: { resolve(process: SqliteProcess): void; reject(error: Error): void }[] = [];
  #starting = 0;
  #isClosed = false;

  constructor(
    private readonly parent: Pick<BackendParts, "env" | "definition">,
    private readonly args: readonly string[],
  ) {}

  /** A new one, or one that becomes free sooner. */
  acquire(): Promise<SqliteProcess> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ resolve, reject });
      this.#serve();
    });
  }

  release(process: SqliteProcess): void {
    process.onReply = () => {};
    if (!process.isAlive) return;
    process.setInUse(false);
    this.#all.get(process)!.refresh();
    this.#free.push(process);
    this.#serve();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all(Array.from(this.#all.keys(), (process) => process.close()));
  }

  #serve(): void {
    while (this.#waiting.length > 0 && this.#free.length > 0) {
      const process = this.#free.pop()!;
      process.setInUse(true);
      this.#waiting.shift()!.resolve(process);
    }
    if (this.#isClosed) for (const each of this.#waiting.splice(0)) each.reject(new Error("the server has stopped"));
    while (this.#waiting.length > this.#starting && this.#all.size + this.#starting < MAX_PROCESSES) void this.#add();
  }

  async #add(): Promise<void> {
    this.#starting++;
    const started = await this.#start().catch((error: unknown) => new Error(errorMessage(error)));
    this.#starting--;
    if (started instanceof Error) {
      this.#waiting.shift()?.reject(started);
      return this.#serve();
    }
    if (this.#isClosed) return started.close();
    const retire = (): unknown => this.#takeFromFree(started) && started.close();
    this.#all.set(started, setTimeout(retire, IDLE_MS).unref());
    this.release(started);
    await started.ended;
    clearTimeout(this.#all.get(started));
    this.#all.delete(started);
    this.#takeFromFree(started);
    this.#serve();
  }

  async #start(): Promise<SqliteProcess> {
    const program = await (await import("#standalone/sqlite")).default();
    const command = [process.execPath, program, ...this.args];
    const started = new SqliteProcess(
      await spawnStarted(this.parent, command, { stdio: ["pipe", "ignore", "pipe", "pipe"] }),
    );
    const { error } = await new Promise<Reply>((resolve) => (started.onReply = resolve));
    if (error) throw new Error(error.message);
    return started;
  }

  #takeFromFree(process: SqliteProcess): boolean {
    const index = this.#free.indexOf(process);
    return index >= 0 && this.#free.splice(index, 1).length > 0;
  }
}
