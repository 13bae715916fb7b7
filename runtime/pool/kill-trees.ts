import childProcess from "node:child_process";
import fs from "node:fs";

/**
 * Kills processes with all that they started. A child may leave its parent's group, or lose its parent, so a process
 * counts if it descends from a root, shares a root's session, or has one of `marks` in its environment.
 */
export function killTrees(marks: readonly string[], roots: number[]): void {
  const killed = new Set<number>();
  // A process may start another while the list is being read.
  for (let round = 0, before = -1; round < 10 && killed.size > before; round++) {
    before = killed.size;
    const rows: { pid: number; relatives: number[]; environment: string }[] = [];
    if (process.platform === "linux") {
      for (const name of fs.readdirSync("/proc").filter((each) => /^\d+$/.test(each))) {
        try {
          const [, ...relatives] = fs
            .readFileSync(`/proc/${name}/stat`, "latin1")
            .replace(/^.*\) /s, "")
            .split(" ", 4);
          rows.push({ pid: Number(name), relatives: relatives.map(Number), environment: "" });
          rows.at(-1)!.environment = fs.readFileSync(`/proc/${name}/environ`, "latin1");
        } catch {
          // It has ended, or is another user's.
        }
      }
    } else {
      const listed = childProcess.spawnSync("ps", ["-AEww", "-o", "pid=,ppid=,pgid=,command="], {
        maxBuffer: 1e9,
      });
      for (const line of String(listed.stdout).trim().split("\n")) {
        const [pid = 0, ...relatives] = line.trim().split(/\s+/, 3).map(Number);
        if (pid > 0) rows.push({ pid, relatives, environment: line });
      }
    }
    const doomed = new Set([
      ...roots,
      ...killed,
      ...rows.filter((row) => marks.some((mark) => row.environment.includes(mark))).map((row) => row.pid),
    ]);
    doomed.delete(process.pid);
    for (const pid of doomed) for (const row of rows) if (row.relatives.includes(pid)) doomed.add(row.pid);
    for (const { pid } of rows.filter((row) => doomed.has(row.pid) && !killed.has(row.pid))) {
      killed.add(pid);
      try {
        process.kill(pid, "SIGKILL");
      } catch {
        // It has ended.
      }
    }
  }
}
