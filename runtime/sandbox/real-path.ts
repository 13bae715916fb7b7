import fs from "node:fs";
import path from "node:path";
import { errorCode } from "../contract/errors.js";

const MAX_LINKS = 40;

/** Where an absolute path leads once every link is followed, also if its end does not exist yet. */
export async function realPath(absolute: string, linksFollowed = 0): Promise<string> {
  try {
    return await fs.promises.realpath(absolute);
  } catch (error) {
    const isMissing = errorCode(error) === "ENOENT" || errorCode(error) === "ENOTDIR";
    if (!isMissing) throw error;
    // A drive that is not there.
    if (path.dirname(absolute) === absolute) return absolute;
  }
  const parent = await realPath(path.dirname(absolute), linksFollowed);
  const candidate = path.join(parent, path.basename(absolute));
  // A dangling link has no real path, yet writing to it would create its target.
  const target = await fs.promises.readlink(candidate).catch(() => undefined);
  if (target === undefined) return candidate;
  if (linksFollowed >= MAX_LINKS) throw Object.assign(new Error("Too many links"), { code: "ELOOP" });
  return realPath(path.resolve(parent, target), linksFollowed + 1);
}

export function isInside(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative !== ".." && !relative.startsWith(`..${path.sep}`) && !path.isAbsolute(relative);
}

export function toPosix(file: string): string {
  return file.split(path.sep).join("/");
}
