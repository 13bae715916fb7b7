// Keeps the worker's cache from growing. Several servers may share it, so any file may vanish at any time.
import fs from "node:fs";
import path from "node:path";

const CORES_KEPT = 4;
const ABANDONED_DRAFT_MS = 3_600_000;
const UNUSED_MS = 30 * 86_400_000;

/** False if there is no such file. */
export function markUsed(file: string): boolean {
  try {
    fs.utimesSync(file, new Date(), new Date());
    return true;
  } catch {
    return fs.existsSync(file);
  }
}

export async function pruneCores(folder: string): Promise<void> {
  const newestFirst = (await filesIn(folder))
    .map((file) => ({ file, used: fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .toSorted((a, b) => b.used - a.used);
  const cores = newestFirst.filter(({ file }) => file.endsWith(".core")).slice(CORES_KEPT);
  const drafts = newestFirst.filter(
    ({ file, used }) => file.endsWith(".draft") && Date.now() - used > ABANDONED_DRAFT_MS,
  );
  await Promise.all([...cores, ...drafts].map(({ file }) => remove(file)));
}

export async function pruneUnused(folder: string): Promise<void> {
  const isOld = (file: string): boolean =>
    Date.now() - (fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Date.now()) > UNUSED_MS;
  await Promise.all((await filesIn(folder)).filter(isOld).map(remove));
}

/** Each worker has a folder whose name starts with its process id. */
export async function pruneCompiledFiles(folder: string): Promise<void> {
  const dead = (await filesIn(folder)).filter((each) => isGone(Number.parseInt(path.basename(each), 10)));
  await Promise.all(dead.map(remove));
}

function isGone(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}

async function filesIn(folder: string): Promise<string[]> {
  return (await fs.promises.readdir(folder).catch(() => [])).map((name) => path.join(folder, name));
}

function remove(file: string): Promise<void> {
  return fs.promises.rm(file, { recursive: true, force: true }).catch(() => {});
}
