// `npm run test:hosts`. `--short` is the form for CI, and other arguments go to Vitest.
import { spawnSync } from "node:child_process";
import url from "node:url";
import { fail, installHosts, NODE } from "./install.mjs";

const file = (name) => url.fileURLToPath(new URL(name, import.meta.url));

if (spawnSync("bwrap", ["--version"]).error)
  fail("The hosts run in a network of their own, which needs Linux and bubblewrap: apt-get install bubblewrap.");
const env = { ...process.env, HOSTS_FOLDER: installHosts(), HOSTS_NODE: NODE };
const args = process.argv
  .slice(2)
  .flatMap((word) => (word === "--short" ? ["--testNamePattern", "\\(short\\)"] : word));

// The namespaces hold only loopback and this run's processes. An empty /run hides the machine's resolver and buses.
const confined = [
  "--unshare-net",
  "--unshare-pid",
  "--die-with-parent",
  "--dev-bind",
  "/",
  "/",
  "--proc",
  "/proc",
  "--tmpfs",
  "/run",
];
const vitest = [
  process.execPath,
  file("../../node_modules/vitest/vitest.mjs"),
  "run",
  "--config",
  file("vitest.config.ts"),
];
process.exit(
  spawnSync("bwrap", [...confined, ...vitest, ...args], { stdio: "inherit", env, cwd: file("../..") }).status ?? 1,
);
