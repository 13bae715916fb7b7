// Lets one process at a time change a file, even if another was killed while it did.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ToolError } from "toolwright/runtime";

const MOST_ATTEMPTS = 500;

/** Each process leaves a claim with its id, and goes on only if it then sees no other. `work` must not be async. */
export async function whileLocked<T>(file: string, work: () => T): Promise<T> {
  const folder = `${file}.lock`;
  const own = path.join(folder, String(process.pid));
  fs.mkdirSync(folder, { recursive: true });
  for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    fs.writeFileSync(own, "");
    try {
      const others = fs.readdirSync(folder).filter((name) => /^\d+$/.test(name) && Number(name) !== process.pid);
      const dead = others.filter((name) => !isAlive(Number(name)));
      for (const name of dead) fs.rmSync(path.join(folder, name), { force: true });
      if (dead.length === others.length) return work();
    } finally {
      fs.rmSync(own, { force: true });
    }
    // Two that met must not come back together.
    await sleep(Math.random() * 20);
  }
  throw new ToolError(`Another process holds the board. If none does, delete ${folder}.`, { code: "locked" });
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
