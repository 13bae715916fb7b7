import fs from "node:fs";
import path from "node:path";
import type { OutputFile } from "./files.js";

/**
 * Writes every file beside its place before any is renamed in, so that a full disk or a refusal changes nothing, and a
 * kill leaves each file whole. They appear in the order given.
 */
export function writeAll(projectDir: string, files: readonly OutputFile[], toDelete: readonly string[] = []): void {
  const drafts: [draft: string, file: string][] = [];
  const made: string[] = [];
  try {
    for (const { path: relative, text } of files) {
      const file = path.join(projectDir, relative);
      const firstMade = fs.mkdirSync(path.dirname(file), { recursive: true });
      if (firstMade) made.push(firstMade);
      const draft = path.join(path.dirname(file), `.toolwright-${process.pid}-${drafts.length}.tmp`);
      drafts.push([draft, file]);
      fs.writeFileSync(draft, text, { mode: text.startsWith("#!") ? 0o755 : 0o666 });
    }
  } catch (error) {
    for (const leftover of [...drafts.map(([draft]) => draft), ...made])
      fs.rmSync(leftover, { recursive: true, force: true });
    throw error;
  }
  for (const [draft, file] of drafts) fs.renameSync(draft, file);
  for (const file of toDelete) fs.rmSync(path.join(projectDir, file), { force: true });
  for (const folder of new Set(toDelete.map((file) => path.dirname(path.join(projectDir, file))))) {
    if (fs.readdirSync(folder).length === 0) fs.rmdirSync(folder);
  }
}
