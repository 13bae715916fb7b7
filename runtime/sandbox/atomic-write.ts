import fs from "node:fs";
import path from "node:path";
import { errorCode } from "../contract/errors.js";
import { rename } from "../system/rename.js";

const LOCKS = Symbol.for("toolwright.fileLocks");

/**
 * Writes beside the file and renames, so that a reader or a crash never meets half of it. Keeps mode and owner.
 * Resolves with how many other hard links the file had. They keep the old content.
 */
export async function writeAtomically(file: string, data: string | Uint8Array): Promise<number> {
  const old = await fs.promises.stat(file).catch((error: unknown) => {
    if (errorCode(error) !== "ENOENT") throw error;
  });
  if (old?.isDirectory()) throw Object.assign(new Error("Is a directory"), { code: "EISDIR" });
  // Renaming would get around a file's own protection.
  if (old) await fs.promises.access(file, fs.constants.W_OK);
  else await fs.promises.mkdir(path.dirname(file), { recursive: true });
  const draft = path.join(path.dirname(file), `.toolwright-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);
  const handle = await fs.promises.open(draft, "wx", old ? 0o600 : 0o666);
  try {
    try {
      await handle.writeFile(data);
      if (old) {
        // Only root may give a file away. For others the group may still be kept, and failing that, the content counts.
        await handle.chown(old.uid, old.gid).catch(() => handle.chown(-1, old.gid).catch(() => {}));
        await handle.chmod(old.mode & 0o7777);
      }
      await handle.datasync();
    } finally {
      await handle.close();
    }
    await rename(draft, file);
    return old ? old.nlink - 1 : 0;
  } catch (error) {
    await fs.promises.rm(draft, { force: true });
    throw error;
  }
}

/** Runs one piece of work at a time for each file, across all copies of the runtime in this process. */
export async function withFileLock<T>(file: string, work: () => Promise<T>): Promise<T> {
  const holder = globalThis as { [LOCKS]?: Map<string, Promise<unknown>> };
  const locks = (holder[LOCKS] ??= new Map());
  // Most disks of macOS and Windows ignore case, and a file that is not there yet has no true spelling.
  const key = process.platform === "linux" ? file : file.toLowerCase();
  const turn = (locks.get(key) ?? Promise.resolve()).then(work, work);
  locks.set(key, turn);
  try {
    return await turn;
  } finally {
    if (locks.get(key) === turn) locks.delete(key);
  }
}
