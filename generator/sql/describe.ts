// Asks an embedded database about queries. It runs in a process of its own, since the model is built in one go.
import { spawnSync } from "node:child_process";
import path from "node:path";
import { MAX_FILE_BYTES } from "../spec/source-file.js";
import { PACKAGE_ROOT } from "../shared/package-root.js";
import type { Answer, Request } from "./description.js";

const PROGRAM = path.join(PACKAGE_ROOT, "build/generator/sql/program.js");
const TIMEOUT_SECONDS = 120;
/** The database may print. */
export const ANSWER_FD = 3;

export function askDatabase(request: Request): Answer {
  const run = spawnSync(process.execPath, [PROGRAM], {
    input: JSON.stringify(request),
    stdio: ["pipe", "ignore", "pipe", "pipe"],
    timeout: TIMEOUT_SECONDS * 1000,
    killSignal: "SIGKILL",
    maxBuffer: 4 * MAX_FILE_BYTES,
    encoding: "utf8",
  });
  const json = run.output?.[ANSWER_FD];
  if (json && !run.error) return JSON.parse(json) as Answer;
  if (run.error) return { failure: `it did not finish in ${TIMEOUT_SECONDS} s` };
  return { failure: `its process ended with ${run.signal ?? `exit code ${run.status}`}` };
}
