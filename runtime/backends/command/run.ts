import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import type { BackendParts } from "../../core/pipeline/invoke.js";
import type { Call } from "../../core/pipeline/call.js";
import { type OwnedOptions, spawnFor, tailOf } from "../../pool/owned-process.js";
import { BoundedOutput } from "../bounded-output.js";

/** How long a program has to remove its locks and temporary files. */
const TERMINATION_MS = 300;

export interface Launch extends Pick<OwnedOptions, "cwd" | "env" | "confinement"> {
  words: readonly string[];
  stdin: string | undefined;
  maxBytes: number;
  /** Ending it half-way loses nothing. */
  mayBeStopped: boolean;
}

export interface Finished {
  exitCode: number | null;
  signal: string | null;
  /** It was ended because its output had been cut. */
  wasStopped: boolean;
  stdout: BoundedOutput;
  endOfStdout: string;
  endOfStderr: string;
}

export async function runProgram(
  parts: Pick<BackendParts, "definition" | "env">,
  call: Call,
  launch: Launch,
): Promise<Finished> {
  const { words, cwd, env, stdin, confinement } = launch;
  const { cancellation } = call.caller;
  call.throwIfEnded();
  const stdio: OwnedOptions["stdio"] = [stdin === undefined ? "ignore" : "pipe", "pipe", "pipe"];
  const child = await spawnFor(parts, call, words, { cwd, env, stdio, confinement }, () => call.throwIfEnded());
  const closed = once(child, "close") as Promise<[number | null, string | null]>;
  const withdraw = cancellation.whenCancelled(() => terminate(child));
  if (cancellation.reason) terminate(child);

  const stdout = new BoundedOutput(launch.maxBytes);
  let wasStopped = false;
  child.stdout!.on("data", (chunk: Buffer) => {
    if (stdout.add(chunk) || !launch.mayBeStopped || wasStopped || child.exitCode !== null) return;
    wasStopped = true;
    terminate(child);
  });
  const [endOfStdout, endOfStderr] = [tailOf(child.stdout), tailOf(child.stderr)];
  child.stdin?.end(stdin);
  const [exitCode, signal] = await closed.finally(withdraw);
  return { exitCode, signal, wasStopped, stdout, endOfStdout: endOfStdout(), endOfStderr: endOfStderr() };
}

/** When the program ends, so does all that it started. */
function terminate(child: ChildProcess): void {
  if (process.platform === "win32") return void child.kill();
  child.kill("SIGTERM");
  const timer = setTimeout(() => child.kill(), TERMINATION_MS).unref();
  child.once("exit", () => clearTimeout(timer));
}
