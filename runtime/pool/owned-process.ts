// Programs that never outlive the server, nor do their children, however the server ends.
import childProcess, { type ChildProcess, type SpawnOptions } from "node:child_process";
import fs from "node:fs";
import type { Socket } from "node:net";
import path from "node:path";
import type { Core } from "../core/core.js";
import { errorCode, isToolError, ToolError } from "../contract/errors.js";
import type { Confinement } from "../sandbox/confinement.js";
import { programToStart } from "../system/programs.js";
import { killTrees } from "./kill-trees.js";

const MARK_VARIABLE = "TOOLWRIGHT_OWNER";
const START_FAULTS = new Map<string | undefined, string>([
  ["ENOENT", "was not found"],
  ["EACCES", "is not executable"],
  ["E2BIG", "cannot be given arguments this long"],
]);

type Parent = Pick<Core, "env"> & { definition: Pick<Core["definition"], "settings"> };

export interface OwnedOptions extends Pick<SpawnOptions, "cwd" | "stdio" | "serialization"> {
  /** Added to the server's own variables, which come without its token and secrets. Undefined removes one. */
  env?: Readonly<Record<string, string | undefined>>;
  /** With one, it gets none of the server's variables but those that this passes. */
  confinement?: Confinement;
}

/** Waits for the server to die, and then kills what it left. There is one for the whole process. */
class Watchdog {
  readonly mark = `${process.pid}-${Math.random().toString(36).slice(2)}-`;
  readonly #pids = new Set<number>();
  readonly #child: ChildProcess;
  started = 0;

  constructor(program: string) {
    const mark = `${MARK_VARIABLE}=${this.mark}`;
    // The file is opened now, since it may be deleted while the server runs.
    const source = fs.openSync(program, "r");
    // A shell waits in a fraction of the memory that Node needs.
    const wait =
      'while read line; do pids=$line; done; [ -z "$pids" ] || exec "$0" --input-type=module - "$1" $pids <&3';
    const [runner, ...args] =
      process.platform === "win32"
        ? [process.execPath, program, mark]
        : ["/bin/sh", "-c", wait, process.execPath, mark];
    this.#child = childProcess.spawn(runner, args, {
      cwd: path.parse(process.execPath).root,
      detached: true,
      windowsHide: true,
      stdio: ["pipe", "ignore", "ignore", source],
      env: { ...process.env, NODE_OPTIONS: "" },
    });
    fs.closeSync(source);
    this.#child.on("error", () => {}).unref();
    (this.#child.stdin as Socket | null)?.on("error", () => {}).unref();
  }

  watch(pid: number, isWatched: boolean): void {
    if (isWatched) this.#pids.add(pid);
    else this.#pids.delete(pid);
    this.#child.stdin?.write(`${[...this.#pids].join(" ")}\n`);
  }
}

let sharedWatchdog: Watchdog | undefined;

/** Starts a program, with no shell. Its `kill()` ends its whole tree, and so does its own end. */
export async function spawnStarted(
  parent: Parent,
  command: readonly string[],
  { confinement, ...options }: OwnedOptions = {},
): Promise<ChildProcess> {
  if (!sharedWatchdog) {
    const program = await (await import("#standalone/watchdog")).default();
    sharedWatchdog ??= new Watchdog(program);
  }
  const hasNamespace = confinement !== undefined && process.platform === "linux";
  const start = (words: readonly string[], own: OwnedOptions): Promise<ChildProcess> =>
    new Promise((resolve, reject) => {
      const child = spawnOwned(sharedWatchdog!, words, { ...options, ...own }, hasNamespace);
      child.once("spawn", () => resolve(child)).on("error", reject);
    });
  const starting = confinement
    ? confinement.start(command, options, start)
    : start(command, { env: { ...publicEnvironment(parent), ...options.env } });
  return starting.catch((cause: unknown) => {
    if (isToolError(cause)) throw cause;
    const problem = START_FAULTS.get(errorCode(cause)) ?? `cannot be started (${errorCode(cause)})`;
    throw new ToolError(`The program "${command[0]}" ${problem}.`, { code: "no-program", cause });
  });
}

function spawnOwned(
  watchdog: Watchdog,
  [program = "", ...args]: readonly string[],
  options: OwnedOptions,
  hasNamespace: boolean,
): ChildProcess {
  const mark = `${watchdog.mark}${++watchdog.started}.`;
  const env = { ...options.env, [MARK_VARIABLE]: mark };
  const child = childProcess.spawn(programToStart(program, env), args, {
    ...options,
    env,
    detached: process.platform !== "win32",
    windowsHide: true,
  });
  const { pid } = child;
  if (pid === undefined) return child;
  watchdog.watch(pid, true);
  const killTree = (): void => killTrees(`${MARK_VARIABLE}=${mark}`, [pid]);
  const signal = child.kill.bind(child);
  child.kill = (name = "SIGKILL") => {
    if (name === "SIGKILL" && child.exitCode === null && child.signalCode === null) killTree();
    return signal(name);
  };
  child.once("exit", () => {
    // The kernel empties a namespace whose program has ended, which spares the search of every process.
    const isEmptied = hasNamespace && child.signalCode === null;
    // Windows may have given the number to another process already.
    if (process.platform !== "win32" && !isEmptied) killTree();
    watchdog.watch(pid, false);
  });
  child.stdin?.on("error", () => {});
  return child;
}

function publicEnvironment({ env, definition }: Parent): NodeJS.ProcessEnv {
  const hidden = [
    "MCP_TOKEN",
    "MCP_STATE_KEY",
    "MCP_REDIS_URL",
    "MCP_LOG_FILE",
    ...definition.settings.flatMap((setting) => (setting.secret && setting.env) || []),
  ];
  const fold = (name: string): string => (process.platform === "win32" ? name.toUpperCase() : name);
  return Object.fromEntries(
    Object.entries({ ...process.env, ...env }).filter(([name]) => !hidden.map(fold).includes(fold(name))),
  );
}

/** The end of what a stream has carried. Reading it also keeps a full pipe from stopping the writer. */
export function tailOf(stream: NodeJS.ReadableStream | null, maxBytes = 2000): () => string {
  let tail = Buffer.alloc(0);
  stream?.on("data", (chunk: Buffer | string) => {
    const bytes = typeof chunk === "string" ? Buffer.from(chunk) : chunk;
    tail = Buffer.concat([tail, bytes.subarray(-maxBytes)]).subarray(-maxBytes);
  });
  // The cut may have split a character.
  return () =>
    tail
      .toString()
      .replace(/^\uFFFD+/, "")
      .trim();
}

export function describeExit(code: number | null, signal: string | null): string {
  return signal ? `signal ${signal}` : `exit code ${code}`;
}
