// The program of an isolated handler's process, and of the thread in it that watches its memory.
import fs from "node:fs";
import { isMainThread, Worker, workerData } from "node:worker_threads";

/** What Node itself needs, beside the handler's share. */
const OVERHEAD_MB = 100;

if (isMainThread) {
  const [moduleUrl, memoryMb] = process.argv.splice(2);
  // V8's own limit does not count buffers, and a busy handler lets no timer of its thread run.
  new Worker(new URL(import.meta.url), { workerData: Number(memoryMb) + OVERHEAD_MB, execArgv: [] }).unref();
  await ((await import(moduleUrl!)) as { isolate(): Promise<void> }).isolate();
} else {
  setInterval(() => {
    if (process.memoryUsage.rss() < (workerData as number) * 1024 * 1024) return;
    fs.writeSync(2, "The isolated process is out of memory.\n");
    process.kill(process.pid, "SIGKILL");
  }, 25);
}
