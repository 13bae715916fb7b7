import fs from "node:fs";
import path from "node:path";

const MAX_LINKS = 40;

export interface Route {
  real: string;
  /** Each link on the way, by its own real place, with its text. */
  links: [link: string, target: string][];
  stats: fs.Stats;
}

/** How an absolute path leads to its file. Undefined if it leads to none. */
export function routeOf(absolute: string): Route | undefined {
  const links: Route["links"] = [];
  const parts = absolute.split("/");
  let real = "/";
  try {
    while (parts.length > 0) {
      const next = path.join(real, parts.shift()!);
      const stats = fs.lstatSync(next, { throwIfNoEntry: false });
      if (!stats || links.length > MAX_LINKS) return undefined;
      if (!stats.isSymbolicLink()) {
        real = next;
        continue;
      }
      const target = fs.readlinkSync(next);
      links.push([next, target]);
      parts.unshift(...target.split("/"));
      if (path.isAbsolute(target)) real = "/";
    }
    return { real, links, stats: fs.lstatSync(real) };
  } catch {
    return undefined;
  }
}

/** The folders above a path, nearest first. */
export function ancestorsOf(file: string): string[] {
  const parent = path.dirname(file);
  return parent === file ? [] : [parent, ...ancestorsOf(parent)];
}

/** `isInside` for paths that are absolute and normal already. A launch asks this hundreds of times. */
export function holds(folder: string, file: string): boolean {
  return file === folder || file.startsWith(folder === "/" ? "/" : `${folder}/`);
}
