import stubborn from "stubborn-fs";

/** On Windows, a scanner that is reading a new file blocks its renaming, and that of its folder. */
export function rename(from: string, to: string): Promise<void> {
  // The library counts its timeout from here.
  return stubborn.retry.rename({ timeout: process.platform === "win32" ? 5000 : 0 })(from, to);
}
