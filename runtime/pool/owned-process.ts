// Programs that never outlive the server, nor do their children, however the server ends.
import childProcess, { type ChildProcess, type SpawnOptions } from "node:child_process";
import fs from "node:fs";
import type { Socket } from "node:net";
import path from "node:path";
import type { Core } from "../core/core.js";
import { errorCode, isToolError, ToolError } from "../contract/errors.js";
import type { Confinement } from "../sandbox/confinement.js";
import { killTrees } from "./kill-trees.js";
import { windowsLauncher } from "./windows-programs.js";
import { killDescendants, killLiveTree, type Lifetime } from "./windows-trees.js";

const MARK_VARIABLE = "TOOLWRIGHT_OWNER";
/** Output that is open for longer after a program's end is held by something that it started. */
const PIPES_CLOSE_MS = 200;
const START_FAULTS = new Map<string | undefined, string>([
  ["ENOENT", "was not found"],
  ["EACCES", "is not executable"],
  ["E2BIG", "cannot be given arguments this long"],
  ["ENAMETOOLONG", "cannot be given a name or arguments this long"],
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
  readonly #roots = new Set<Lifetime | [pid: number]>();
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
      process.platform === "win32" ? [process.execPath, program] : ["/bin/sh", "-c", wait, process.execPath, mark];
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

  /** Takes a process's number, and on Windows its times. Returns what ends the watch. */
  watch(root: Lifetime | [pid: number]): () => void {
    const tell = (): void => void this.#child.stdin?.write(`${[...this.#roots].join(" ")}\n`);
    this.#roots.add(root);
    tell();
    return () => {
      if (this.#roots.delete(root)) tell();
    };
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
    spawnOwned(sharedWatchdog!, words, { ...options, ...own }, hasNamespace);
  const starting = confinement
    ? confinement.start(command, options, start)
    : start(command, { env: { ...publicEnvironment(parent), ...options.env } });
  return starting.catch((cause: unknown) => {
    if (isToolError(cause)) throw cause;
    const problem = START_FAULTS.get(errorCode(cause)) ?? `cannot be started (${errorCode(cause)})`;
    throw new ToolError(`The program "${command[0]}" ${problem}.`, { code: "no-program", cause });
  });
}

async function spawnOwned(
  watchdog: Watchdog,
  [program = "", ...args]: readonly string[],
  options: OwnedOptions,
  hasNamespace: boolean,
): Promise<ChildProcess> {
  const mark = `${watchdog.mark}${++watchdog.started}.`;
  const env = { ...options.env, [MARK_VARIABLE]: mark };
  const launch = process.platform === "win32" ? await windowsLauncher(program, options) : undefined;
  const from = Date.now();
  const child = launch
    ? launch(args, { ...options, env, windowsHide: true })
    : childProcess.spawn(program, args, { ...options, env, detached: true });
  const { pid } = child;
  if (pid !== undefined) {
    const killTree = launch ? watchOnWindows(watchdog, child, from) : watch(watchdog, child, mark, hasNamespace);
    const signal = child.kill.bind(child);
    child.kill = (name = "SIGKILL") => {
      // On Windows every signal kills.
      const isFatal = name === "SIGKILL" || (launch !== undefined && name !== 0);
      if (isFatal && child.exitCode === null && child.signalCode === null) killTree();
      return signal(name);
    };
    child.stdin?.on("error", () => {});
  }
  return new Promise((resolve, reject) => child.once("spawn", () => resolve(child)).on("error", reject));
}

/** Kills its tree when it ends, and returns what does so earlier. */
function watch(watchdog: Watchdog, child: ChildProcess, mark: string, hasNamespace: boolean): () => void {
  const forget = watchdog.watch([child.pid!]);
  const killTree = (): void => killTrees(`${MARK_VARIABLE}=${mark}`, [child.pid!]);
  child.once("exit", () => {
    // The kernel empties a namespace whose program has ended, which spares the search of every process.
    if (!hasNamespace || child.signalCode !== null) killTree();
    forget();
  });
  return killTree;
}

/** The same, but the search for an ended program's children is so slow that it needs a sign that there are some. */
function watchOnWindows(watchdog: Watchdog, child: ChildProcess, from: number): () => void {
  const lifetime: Lifetime = [child.pid!, from];
  const forget = watchdog.watch(lifetime);
  let hasSurvivors = false;
  child.once("exit", () => {
    const ended: Lifetime = [child.pid!, from, Date.now()];
    const forgetEnded = watchdog.watch(ended);
    forget();
    const timer = setTimeout(() => void killDescendants([ended]).then(forgetEnded), hasSurvivors ? 0 : PIPES_CLOSE_MS);
    if (hasSurvivors) return;
    child.once("close", () => {
      clearTimeout(timer);
      forgetEnded();
    });
  });
  return () => void (hasSurvivors = !killLiveTree(child.pid!));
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
