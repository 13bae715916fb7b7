import fs from "node:fs";
import path from "node:path";

/** The folders of a PATH, without those that would be looked for in the working folder. */
export function foldersOnPath(searchPath: string | undefined): string[] {
  return (searchPath ?? "")
    .split(path.delimiter)
    .map((folder) => folder.replace(/^"(.*)"$/, "$1"))
    .filter((folder) => path.isAbsolute(folder));
}

/** The first program of that name. On Windows it has one of the endings that start without a shell. */
export function findProgram(name: string, folders: readonly string[]): string | undefined {
  const endings = process.platform === "win32" ? [...(name.includes(".") ? [""] : []), ".com", ".exe"] : [""];
  return folders.flatMap((folder) => endings.map((ending) => path.join(folder, name + ending))).find(isProgram);
}

export function isProgram(file: string): boolean {
  try {
    if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
    fs.accessSync(file, fs.constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
