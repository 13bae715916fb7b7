// Windows has no process groups. A process only keeps its parent's number, which may later be given to another.
import childProcess from "node:child_process";
import path from "node:path";

/** A process, by its number and the time in which that number was its own. */
export type Lifetime = [pid: number, from: number, until?: number];

const LIST_PROCESSES =
  "Get-CimInstance Win32_Process | Where-Object CreationDate | " +
  "ForEach-Object { '{0} {1} {2}' -f $_.ProcessId, $_.ParentProcessId, $_.CreationDate.ToFileTimeUtc() }";
const LIST_MS = 30_000;
/** A file time counts tenths of a microsecond from 1601. */
const FILE_TIME_EPOCH_MS = Date.UTC(1601, 0);
/** The clock that stamps a process is coarser than Node's. */
const TICK_MS = 20;

/** A bare name would be looked for in the working folder first. */
export function systemProgram(name: string): string {
  return path.join(process.env.SystemRoot ?? "C:\\Windows", "System32", name);
}

/** Kills a process that still runs, with all that it started. False if some of it may be left. */
export function killLiveTree(pid: number): boolean {
  const args = ["/T", "/F", "/PID", String(pid)];
  return childProcess.spawnSync(systemProgram("taskkill.exe"), args, { windowsHide: true }).status === 0;
}

/** Kills what these processes started, also after they have ended. It is slow, since it lists all processes. */
export async function killDescendants(roots: readonly Lifetime[]): Promise<void> {
  const now = Date.now();
  const rows = await listProcesses();
  const doomed = new Set<number>();
  const parents = roots.map(([pid, from, until = now]): Lifetime => [pid, from - TICK_MS, until]);
  for (const [pid, from, until = Infinity] of parents) {
    for (const row of rows) {
      if (row.parent !== pid || row.started < from || row.started > until || doomed.has(row.pid)) continue;
      doomed.add(row.pid);
      parents.push([row.pid, row.started]);
    }
  }
  for (const pid of doomed) {
    try {
      process.kill(pid, "SIGKILL");
    } catch {
      // It has ended.
    }
  }
}

/** Empty where PowerShell is forbidden. */
async function listProcesses(): Promise<{ pid: number; parent: number; started: number }[]> {
  const program = systemProgram("WindowsPowerShell/v1.0/powershell.exe");
  const args = ["-NoProfile", "-NonInteractive", "-Command", LIST_PROCESSES];
  const text = await new Promise<string>((resolve) =>
    childProcess
      .execFile(program, args, { windowsHide: true, timeout: LIST_MS }, (_, stdout) => resolve(stdout))
      .stdin?.end(),
  ).catch(() => "");
  return Array.from(text.matchAll(/^(\d+) (\d+) (\d+)\r?$/gm), ([, pid, parent, time]) => ({
    pid: Number(pid),
    parent: Number(parent),
    started: Number(time) / 10_000 + FILE_TIME_EPOCH_MS,
  }));
}
