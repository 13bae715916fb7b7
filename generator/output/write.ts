import fs from "node:fs";
import path from "node:path";
import { errorCode } from "toolwright/internal/compiler";
import type { OutputFile } from "../shared/files.js";
import { filesIn } from "./plan.js";

const DRAFT = /^\.toolwright-(\d+)-\d+\.tmp$/;

/**
 * Writes every file beside its place before any is renamed in, so that a full disk or a refusal changes nothing, and a
 * kill leaves each file whole. They appear in the order given.
 */
export function writeAll(projectDir: string, files: readonly OutputFile[], toDelete: readonly string[] = []): void {
  const drafts: [draft: string, file: string][] = [];
  const made: string[] = [];
  const folders = new Set(files.map((file) => path.posix.dirname(file.path)));
  sweepDrafts(projectDir, folders);
  try {
    for (const folder of folders) {
      const firstMade = fs.mkdirSync(path.join(projectDir, folder), { recursive: true });
      if (firstMade) made.push(firstMade);
    }
    for (const { path: relative, text } of files) {
      const file = path.join(projectDir, relative);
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

/** Deletes the drafts that a killed run left in these folders. Those of a run that is still going stay. */
export function sweepDrafts(projectDir: string, folders: Iterable<string>): void {
  for (const folder of folders) {
    for (const file of filesIn(projectDir, folder)) {
      const writer = DRAFT.exec(path.basename(file))?.[1];
      if (writer && !isAnotherProcess(Number(writer))) fs.rmSync(path.join(projectDir, file), { force: true });
    }
  }
}

/** This process has no drafts between two writes, so those with its id are of an earlier one, as in a container. */
function isAnotherProcess(id: number): boolean {
  try {
    return id !== process.pid && process.kill(id, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}
