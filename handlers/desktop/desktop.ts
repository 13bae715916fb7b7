// What the tools need from a windowing system.
import { once } from "node:events";
import { buffer, text } from "node:stream/consumers";
import { type ReadOnlyContext, ToolError } from "toolwright/runtime";
import type { Point } from "../devtools/in-page/dom.js";
import type { Chord } from "../devtools/keys.js";

export type Button = "left" | "middle" | "right";
export type Runner = Pick<ReadOnlyContext, "spawn" | "signal">;

/** Points are pixels of a screenshot. */
export interface Desktop {
  name: "x11" | "macos-quartz";
  size(runner: Runner): Promise<{ width: number; height: number }>;
  screenshot(runner: Runner): Promise<Buffer>;
  move(runner: Runner, to: Point): Promise<unknown>;
  click(runner: Runner, at: Point, button: Button, clicks: number): Promise<unknown>;
  drag(runner: Runner, path: readonly Point[], button: Button): Promise<unknown>;
  press(runner: Runner, chord: Chord): Promise<unknown>;
  type(runner: Runner, text: string): Promise<unknown>;
}

/** Gives what a program prints. One that has begun is not stopped, since it could leave a key or a button down. */
export async function run(
  { spawn, signal }: Runner,
  command: string[],
  { env, stdin }: { env?: Record<string, string>; stdin?: string | undefined } = {},
): Promise<Buffer> {
  signal.throwIfAborted();
  const child = await spawn(command, { env, stdio: "pipe" });
  child.stdin!.end(stdin);
  const stuck = setTimeout(() => child.kill(), 30_000);
  const [output, complaint] = await Promise.all([buffer(child.stdout!), text(child.stderr!), once(child, "close")]);
  clearTimeout(stuck);
  if (child.exitCode === 0) return output;
  const ending = child.signalCode ? `was ended by ${child.signalCode}` : `exited with ${child.exitCode}`;
  throw new ToolError(`${command[0]} ${ending}. ${complaint.slice(-1000)}`.trim(), { code: "command-failed" });
}
