import fs from "node:fs";
import os from "node:os";
import path from "node:path";

/** Gives each run one temporary folder, and removes it afterwards. */
export default function setup() {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "toolwright-test-")));
  process.env.TOOLWRIGHT_TEST_SCRATCH = folder;
  // The Lisp worker is built once for the whole run, and the person's cache stays as it is.
  process.env.XDG_CACHE_HOME = path.join(folder, "cache");
  // The person's own settings must not reach the servers under test.
  for (const name of Object.keys(process.env)) if (/^(CL_|LISP_)?MCP_/.test(name)) delete process.env[name];
  return () => fs.promises.rm(folder, { recursive: true, force: true, maxRetries: 5 });
}
