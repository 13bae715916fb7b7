// Puts a project in place whole, or not at all.
import { randomUUID } from "node:crypto";
import fs from "node:fs/promises";
import path from "node:path";
import { ToolError } from "toolwright/runtime";
import { rename } from "../rename.js";
import { MARKER } from "./templates.js";

interface Placement {
  /** The project's folder. Its parent has passed the workspace's guard. */
  folder: string;
  /** The folder as messages name it. */
  shown: string;
  overwrite: boolean;
  signal: AbortSignal;
}

/** Returns a warning if an earlier project was replaced and could not be deleted. */
export async function install(files: Record<string, string>, placement: Placement): Promise<string | undefined> {
  const { folder, shown, signal } = placement;
  const replaces = await checkReplacement(placement);
  // Hidden, so that a search for .asd files never finds it.
  const draft = path.join(path.dirname(folder), `.scaffold-${randomUUID()}`);
  const retired = `${draft}-old`;
  try {
    for (const [file, text] of Object.entries(files)) {
      await fs.mkdir(path.dirname(path.join(draft, file)), { recursive: true });
      await fs.writeFile(path.join(draft, file), text);
    }
    signal.throwIfAborted();
    if (replaces) await rename(folder, retired);
    await rename(draft, folder).catch(async (error: unknown) => {
      if (replaces) await rename(retired, folder);
      throw error;
    });
  } catch (cause) {
    await remove(draft);
    const reason = (cause as NodeJS.ErrnoException).code ?? "interrupted";
    const message = `"${shown}" could not be made (${reason}). Check that destination is a folder that can be written.`;
    throw new ToolError(message, { code: "not-created", cause });
  }
  return (await remove(retired)) ? undefined : `The earlier project could not be deleted. It is now ${retired}.`;
}

/** Whether there is something to replace. Fails if that may not be done. */
async function checkReplacement({ folder, shown, overwrite }: Placement): Promise<boolean> {
  const existing = await fs.lstat(folder).catch(() => undefined);
  if (!existing) return false;
  const marker = existing.isDirectory() && (await fs.lstat(path.join(folder, MARKER)).catch(() => undefined));
  if (!marker) {
    const message = `"${shown}" exists and is not a scaffold, so it is never replaced. Choose another name or destination.`;
    throw new ToolError(message, { code: "file-exists" });
  }
  if (!overwrite) {
    const message = `"${shown}" exists. Choose another name, or pass overwrite: true to lose all that it holds.`;
    throw new ToolError(message, { code: "file-exists" });
  }
  return true;
}

function remove(folder: string): Promise<boolean> {
  return fs.rm(folder, { recursive: true, force: true }).then(
    () => true,
    () => false,
  );
}
