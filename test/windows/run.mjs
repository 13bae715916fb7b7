// Runs this folder's checks on Windows' Node: directly on Windows, and elsewhere under Wine.
// `--short` leaves out the slowest. Other words pick files by name, and other flags are those of `node --test`.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { runUnderWine } from "./wine/wine.mjs";

const words = process.argv.slice(2);
const names = words.filter((word) => !word.startsWith("-"));
const files = fs
  .readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith(".check.mjs") && (names.length === 0 || names.some((name) => file.includes(name))));
if (files.length === 0) throw new Error(`No file of checks is named like ${names.join(" or ")}.`);
const flags = words.filter((word) => word.startsWith("-") && word !== "--short");
const args = ["--test", "--test-reporter=spec", "--test-concurrency=2", ...flags, ...files];
// The person's own settings must not reach the servers under test.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(CL_|LISP_)?MCP_/.test(name)));
const options = { cwd: import.meta.dirname, env: { ...env, SHORT_CHECKS: words.includes("--short") ? "1" : "" } };

process.exitCode =
  process.platform === "win32"
    ? (spawnSync(process.execPath, args, { ...options, stdio: "inherit" }).status ?? 1)
    : await runUnderWine(args, options);
