// Programs that never outlive the server, nor do their children, however the server ends.
import childProcess, { type ChildProcess, type SpawnOptions } from "node:child_process";
import type { Core } from "../core/core.js";
import { errorCode, isInterruption, isToolError, ToolError } from "../contract/errors.js";
import { isPastShare, limitReached, Tally } from "../core/shares.js";
import type { Call } from "../core/pipeline/call.js";
import type { Confinement } from "../sandbox/confinement.js";
import { killTrees } from "./kill-trees.js";
import { CROWD, inTurn } from "./turns.js";
import { Watchdog } from "./watchdog.js";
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

interface Turn {
  owner: string;
  /** Throws if the program is no longer wanted. */
  check?: () => void;
}

let sharedWatchdog: Watchdog | undefined;
const ofCalls = new Tally();

/** As `spawnStarted`, for a program that counts against its caller's share. */
export async function spawnFor(
  parent: Parent,
  { limits: { maxProcesses }, caller }: Call,
  command: readonly string[],
  options?: OwnedOptions,
  check?: () => void,
): Promise<ChildProcess> {
  const owner = caller.principal.id;
  const held = ofCalls.of(owner);
  if (isPastShare(owner, held, maxProcesses)) {
    const message = `${limitReached(held, maxProcesses, "programs at once")} (--max-processes). Nothing was started.`;
    throw new ToolError(message, { code: "busy" });
  }
  const release = (): void => ofCalls.add(owner, -1);
  ofCalls.add(owner, 1);
  try {
    const child = await spawnStarted(parent, command, options, held.total < CROWD ? undefined : { owner, check });
    if (child.exitCode === null && child.signalCode === null) return child.once("exit", release);
    release();
    return child;
  } catch (error) {
    release();
    throw error;
  }
}

/** Starts a program, with no shell. Its `kill()` ends its whole tree, and so does its own end. */
export async function spawnStarted(
  parent: Parent,
  command: readonly string[],
  { confinement, ...options }: OwnedOptions = {},
  turn?: Turn,
): Promise<ChildProcess> {
  if (!sharedWatchdog) {
    const program = await (await import("#standalone/watchdog")).default();
    sharedWatchdog ??= new Watchdog(program, MARK_VARIABLE);
  }
  const hasNamespace = confinement !== undefined && process.platform === "linux";
  const start = (words: readonly string[], own: OwnedOptions): Promise<ChildProcess> => {
    const spawn = async (): Promise<ChildProcess> => {
      turn?.check?.();
      return spawnOwned(sharedWatchdog!, words, { ...options, ...own }, hasNamespace);
    };
    return turn ? new Promise((resolve) => inTurn(turn.owner, () => resolve(spawn()))) : spawn();
  };
  const starting = confinement
    ? confinement.start(command, options, start)
    : start(command, { env: { ...publicEnvironment(parent), ...options.env } });
  return starting.catch((cause: unknown) => {
    if (isToolError(cause) || isInterruption(cause)) throw cause;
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
  watchdog.ensure();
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
      const isPutOff = isFatal && child.exitCode === null && child.signalCode === null && killTree() === "later";
      // Its children are found through it.
      return isPutOff || signal(name);
    };
    child.stdin?.on("error", () => {});
  }
  return new Promise((resolve, reject) => child.once("spawn", () => resolve(child)).on("error", reject));
}

/** In a crowd, one search serves all that have ended since the last. */
const doomed: { mark: string; pid: number; done?: () => void }[] = [];

function killDoomed(): void {
  const all = doomed.splice(0);
  killTrees(
    all.map(({ mark }) => `${MARK_VARIABLE}=${mark}`),
    all.map(({ pid }) => pid),
  );
  for (const { done } of all) done?.();
}

/** Kills its tree when it ends, and returns what does so earlier. */
function watch(watchdog: Watchdog, child: ChildProcess, mark: string, hasNamespace: boolean): () => "later" | void {
  const forget = watchdog.watch([child.pid!]);
  const killTree = (done?: () => void): "later" | void => {
    const isFirst = doomed.push({ mark, pid: child.pid!, done }) === 1;
    if (watchdog.size <= CROWD) return killDoomed();
    if (isFirst) inTurn("", () => doomed.length > 0 && killDoomed());
    return "later";
  };
  // The kernel empties a namespace whose program has ended, which spares the search of every process.
  child.once("exit", () => (!hasNamespace || child.signalCode !== null ? killTree(forget) : forget()));
  return () => killTree();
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
