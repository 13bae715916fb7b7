import fs from "node:fs";

/** How long a virus scanner or an indexer may hold a file, which on Windows blocks its renaming. */
export const RENAME_MS = 5000;

export async function rename(from: string, to: string): Promise<void> {
  if (process.platform !== "win32") return fs.promises.rename(from, to);
  const { default: stubborn } = await import("stubborn-fs");
  await stubborn.retry.rename({ timeout: RENAME_MS })(from, to);
}
