import { spawn } from "node:child_process";
import { once } from "node:events";
import { stripVTControlCharacters } from "node:util";
import { expect } from "vitest";
import { hasProgram } from "./programs.js";
import { forThisTest } from "./server.js";

export const hasTerminal = process.platform !== "win32" && hasProgram("python3", "Install Python 3.");

/** Node cannot open a pseudo-terminal by itself. */
const RELAY = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";

/** Runs a program in a real pseudo-terminal. */
export function inTerminal(command, { cwd, env } = {}) {
  const child = spawn("python3", ["-c", RELAY, ...command], { cwd, env: { ...process.env, TERM: "xterm", ...env } });
  let [screen, seen] = ["", 0];
  child.stdout.setEncoding("utf8").on("data", (text) => (screen += text));
  const unseen = () => stripVTControlCharacters(screen).slice(seen);
  return forThisTest({
    exited: once(child, "close").then(([status]) => status),
    type: (keys) => child.stdin.write(keys),
    /** Waits for text that comes after what was last waited for. */
    async sees(text) {
      await expect.poll(unseen).toContain(text);
      seen += unseen().indexOf(text) + text.length;
    },
    close: () => void child.kill(),
  });
}
