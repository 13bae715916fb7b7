import { spawnSync } from "node:child_process";
import fs from "node:fs";

/** Whether a suite can run. If not, it says so loudly, and under CI it fails. */
export function isAvailable(isThere, what, howToGet) {
  if (isThere) return true;
  if (process.env.CI === "true") throw new Error(`CI needs ${what}. ${howToGet}`);
  fs.writeSync(2, `\n*** SKIPPING tests that need ${what}. ${howToGet} ***\n`);
  return false;
}

export function hasProgram(program, howToGet, args = ["--version"]) {
  return isAvailable(!spawnSync(program, args).error, program, howToGet);
}
