import fs from "node:fs";
import path from "node:path";
import { errorCode } from "../contract/errors.js";

const MAX_LINKS = 40;

/** Where an absolute path leads once every link is followed, also if its end does not exist yet. */
export async function realPath(absolute: string, linksFollowed = 0): Promise<string> {
  const whole = await realIfPresent(absolute);
  if (whole !== undefined) return whole;
  const { root } = path.parse(absolute);
  const names = absolute.slice(root.length).split(path.sep).filter(Boolean);
  // By halves, since a step for each name would take time quadratic in the length. Mostly the parent is there.
  let [present, missing] = [0, names.length];
  let parent: string | undefined;
  for (let count = missing - 1; missing - present > 1; count = (present + missing) >> 1) {
    const real = await realIfPresent(root + names.slice(0, count).join(path.sep));
    if (real === undefined) missing = count;
    else [present, parent] = [count, real];
  }
  parent ??= await realIfPresent(root);
  // A drive that is not there.
  if (parent === undefined) return absolute;
  const rest = names.slice(present + 1).join(path.sep);
  const candidate = path.join(parent, names[present] ?? "");
  // A dangling link has no real path, yet writing to it would create its target.
  const target = await fs.promises.readlink(candidate).catch(() => undefined);
  if (target === undefined) return path.join(candidate, rest);
  if (linksFollowed >= MAX_LINKS) throw Object.assign(new Error("Too many links"), { code: "ELOOP" });
  return realPath(path.resolve(parent, target, rest), linksFollowed + 1);
}

async function realIfPresent(absolute: string): Promise<string | undefined> {
  try {
    return await fs.promises.realpath(absolute);
  } catch (error) {
    if (errorCode(error) === "ENOENT" || errorCode(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

export function isInside(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative !== ".." && !relative.startsWith(`..${path.sep}`) && !path.isAbsolute(relative);
}

export function toPosix(file: string): string {
  return file.split(path.sep).join("/");
}
