// The contracts that need no further check. Without the record, functions are only checked again.
import fs from "node:fs";
import path from "node:path";
import { writeAll } from "../output/write.js";

/** It is a module, like all else there that git ignores. It has no notice, so that no build takes it for a leftover. */
export const RECORD_FILE = "generated/prebuilt/checked.mjs";
const EXPORT = "export default ";

/** For a starting point that nobody has filled in yet, the hash of its text. For all others, "". */
export type Settled = Map<string, string>;

export function readRecord(projectDir: string): Settled | undefined {
  try {
    const json = fs.readFileSync(path.join(projectDir, RECORD_FILE), "utf8").slice(EXPORT.length);
    return new Map(JSON.parse(json) as [string, string][]);
  } catch {
    return undefined;
  }
}

export function writeRecord(projectDir: string, settled: Settled, earlier: Settled | undefined): void {
  if (earlier?.size === settled.size && [...settled].every(([key, value]) => earlier.get(key) === value)) return;
  writeAll(projectDir, [{ path: RECORD_FILE, text: `${EXPORT}${JSON.stringify([...settled])}\n` }]);
}
