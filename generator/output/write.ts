import fs from "node:fs";
import path from "node:path";
import stubborn from "stubborn-fs";
import { errorCode, RENAME_MS } from "toolwright/internal/compiler";
import type { FileInParts, OutputFile } from "../shared/files.js";

const DRAFT = /^\.toolwright-(\d+)-\d+\.tmp$/;

/**
 * Writes every file beside its place before any is renamed in, so that a full disk or a refusal changes nothing, and a
 * kill leaves each file whole. They appear in the order given.
 */
export function writeAll(
  projectDir: string,
  files: readonly (OutputFile | FileInParts)[],
  toDelete: readonly string[] = [],
): void {
  const drafts: [draft: string, file: string][] = [];
  const made: string[] = [];
  const folders = new Set(files.map((file) => path.posix.dirname(file.path)));
  sweepDrafts(projectDir, folders);
  try {
    for (const folder of folders) {
      const firstMade = fs.mkdirSync(path.join(projectDir, folder), { recursive: true });
      if (firstMade) made.push(firstMade);
    }
    for (const each of files) {
      const file = path.join(projectDir, each.path);
      const draft = path.join(path.dirname(file), `.toolwright-${process.pid}-${drafts.length}.tmp`);
      drafts.push([draft, file]);
      const encoding = "encoding" in each ? each.encoding : "utf8";
      let flag = "w";
      for (const text of "parts" in each ? each.parts : [each.text]) {
        fs.writeFileSync(draft, text, { flag, encoding, mode: text.startsWith("#!") ? 0o755 : 0o666 });
        flag = "a";
      }
    }
  } catch (error) {
    for (const leftover of [...drafts.map(([draft]) => draft), ...made])
      fs.rmSync(leftover, { recursive: true, force: true });
    throw error;
  }
  const rename = stubborn.retry.renameSync({ timeout: process.platform === "win32" ? RENAME_MS : 0 });
  for (const [draft, file] of drafts) rename(draft, file);
  for (const file of toDelete) fs.rmSync(path.join(projectDir, file), { force: true });
  for (const folder of new Set(toDelete.map((file) => path.dirname(path.join(projectDir, file))))) {
    if (fs.readdirSync(folder).length === 0) fs.rmdirSync(folder);
  }
}

/** Deletes the drafts that a killed run left in these folders. Those of a run that is still going stay. */
export function sweepDrafts(projectDir: string, folders: Iterable<string>): void {
  for (const folder of folders) {
    const absolute = path.join(projectDir, folder);
    if (!fs.statSync(absolute, { throwIfNoEntry: false })?.isDirectory()) continue;
    for (const name of fs.readdirSync(absolute)) {
      const writer = DRAFT.exec(name)?.[1];
      if (writer && !isAnotherProcess(Number(writer))) fs.rmSync(path.join(absolute, name), { force: true });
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
