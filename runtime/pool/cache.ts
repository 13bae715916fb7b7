import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { PackedFiles } from "../contract/definition.js";
import type { Environment } from "../contract/flags.js";
import { rename } from "../system/rename.js";

/** The user's cache, or if that cannot be written, a private temporary folder. */
export function cacheRoot(env: Environment): string {
  const usual = { win32: env.LOCALAPPDATA, darwin: path.join(os.homedir(), "Library/Caches") }[
    process.platform as string
  ];
  const folder = path.join(env.XDG_CACHE_HOME || usual || path.join(os.homedir(), ".cache"), "toolwright");
  try {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    fs.accessSync(folder, fs.constants.W_OK);
    return folder;
  } catch {
    return fs.mkdtempSync(path.join(os.tmpdir(), "toolwright-"));
  }
}

/** A worker's files on disk. The folder is named by their content, and appears whole or not at all. */
export async function unpack(cache: string, { hash, load }: PackedFiles): Promise<string> {
  const folder = path.join(cache, `files-${hash}`);
  if (fs.existsSync(folder)) return folder;
  const draft = await fs.promises.mkdtemp(`${folder}.draft-`);
  try {
    for (const [name, base64] of Object.entries((await load()).default)) {
      const data = Buffer.from(base64, "base64");
      await fs.promises.mkdir(path.dirname(path.join(draft, name)), { recursive: true });
      await fs.promises.writeFile(path.join(draft, name), data, { mode: 0o700 });
    }
    await rename(draft, folder);
  } catch (error) {
    await fs.promises.rm(draft, { recursive: true, force: true });
    // Another server may have been quicker.
    if (!fs.existsSync(folder)) throw error;
  }
  return folder;
}
