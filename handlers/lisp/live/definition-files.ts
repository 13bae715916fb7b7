import fs from "node:fs";
import path from "node:path";

/** A root may be as large as a home folder. */
const MOST_FOLDERS = 5000;

/** The .asd files under a root, nearest first. Links to folders, and hidden folders, are not entered. */
export async function findDefinitionFiles(root: string | undefined): Promise<string[]> {
  const found: string[] = [];
  let level = root === undefined ? [] : [root];
  for (let room = MOST_FOLDERS; level.length > 0; ) {
    room -= level.length;
    const entries = (await Promise.all(level.map(entriesOf))).flat();
    found.push(...entries.filter(({ file, isFolder }) => !isFolder && file.endsWith(".asd")).map(({ file }) => file));
    level = entries.flatMap(({ file, isFolder }) => (isFolder ? file : [])).slice(0, room);
  }
  return found;
}

async function entriesOf(folder: string): Promise<{ file: string; isFolder: boolean }[]> {
  const entries = await fs.promises.readdir(folder, { withFileTypes: true }).catch(() => []);
  return entries
    .filter(({ name }) => !name.startsWith(".") && name !== "node_modules")
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .map((entry) => ({ file: path.join(folder, entry.name), isFolder: entry.isDirectory() }));
}
