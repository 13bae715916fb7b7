// What bubblewrap and Seatbelt have in common.
import { type ChildProcess, spawn, type StdioOptions } from "node:child_process";
import { once } from "node:events";
import { errorMessage, ToolError } from "../contract/errors.js";
import type { Layout } from "./layout.js";

export interface Launch {
  command: readonly string[];
  /** All of its variables, but for TMPDIR. */
  env: Record<string, string>;
  /** Without one, it runs in its temporary folder. */
  cwd: string | undefined;
  stdio: Extract<StdioOptions, unknown[]>;
  layout: Layout;
}

/** Starts the mechanism's own program, with no variables but these and the mark by which it is found again. */
export type StartProcess = (
  command: readonly string[],
  options: { env: Record<string, string>; cwd: string; stdio: Launch["stdio"] },
) => Promise<ChildProcess>;

export type Mechanism = (launch: Launch, start: StartProcess) => Promise<ChildProcess>;

const PROBE_MS = 20_000;

export function unavailable(reason: string): ToolError {
  return new ToolError(`This system cannot confine programs, so what asks for the sandbox does not run. ${reason}`, {
    code: "no-sandbox",
  });
}

/** Runs a program that does nothing. Resolves with what went wrong, if anything did. */
export async function probe(mechanism: Mechanism, layout: Layout): Promise<string | undefined> {
  const start: StartProcess = async ([program, ...args], options) =>
    spawn(program!, args, { ...options, timeout: PROBE_MS, killSignal: "SIGKILL" });
  const command = ["/bin/sh", "-c", ":"];
  try {
    const child = await mechanism(
      { command, env: {}, cwd: undefined, stdio: ["ignore", "ignore", "pipe"], layout },
      start,
    );
    let said = "";
    child.stderr!.setEncoding("utf8").on("data", (text: string) => (said += text));
    const [code] = await once(child, "close");
    return code === 0 ? undefined : said.trim() || `it ended with ${code ?? "a signal"}`;
  } catch (error) {
    return errorMessage(error);
  }
}
