import fs from "node:fs";
import { hasProgram } from "./programs.js";

export const hasSandbox = process.platform === "linux" && hasProgram("bwrap", "Install Debian's bubblewrap.");

/** A confined process knows itself by another id. The server must have only one worker. */
export function outerPid({ server }, pid) {
  if (!server.child.spawnargs.includes("--sandbox")) return pid;
  return descendantsOf(server.child.pid).find(({ inner }) => inner === pid).pid;
}

/** The processes under one that a test started. Each has its id, and the one by which it knows itself. */
export function descendantsOf(pid) {
  const proc = (file) => {
    try {
      return fs.readFileSync(`/proc/${file}`, "latin1");
    } catch {
      return "";
    }
  };
  const children = proc(`${pid}/task/${pid}/children`).split(" ").filter(Boolean).map(Number);
  return children.flatMap((child) => [
    {
      pid: child,
      inner: Number(/^NSpid:.*\s(\d+)$/m.exec(proc(`${child}/status`))?.[1]),
      command: proc(`${child}/cmdline`).replaceAll("\0", " "),
    },
    ...descendantsOf(child),
  ]);
}
