// Installs the hosts outside the checkout, unless these versions are there. Run by itself, it prints their folder.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import url from "node:url";

export const NODE = process.env.CURRENT_NODE || process.execPath;

export function installHosts() {
  const { stdout } = spawnSync(NODE, ["--version"], { encoding: "utf8" });
  if (!(Number.parseInt(stdout?.slice(1)) >= 22)) fail("The hosts need Node 22 or later. Name one in CURRENT_NODE.");
  const folder = path.join(process.env.TOOLWRIGHT_CI_TOOLS || path.join(os.tmpdir(), "toolwright-ci-tools"), "hosts");
  const versions = fs.readFileSync(new URL("versions.json", import.meta.url), "utf8");
  const done = path.join(folder, "installed.json");
  if (fs.existsSync(done) && fs.readFileSync(done, "utf8") === versions) return folder;

  console.error(`Installing the hosts in ${folder}. They take 1.4 GB.`);
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(path.join(folder, "package.json"), `{ "private": true, "dependencies": ${versions} }`);
  // Without their install scripts, no code of a host runs outside the tests' own network.
  const { status } = spawnSync(
    "npm",
    ["install", "--silent", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", folder],
    {
      stdio: ["ignore", 2, 2],
      env: { ...process.env, PATH: [path.dirname(NODE), process.env.PATH].join(path.delimiter) },
    },
  );
  if (status !== 0) fail("npm could not install the hosts.");
  fs.writeFileSync(done, versions);
  return folder;
}

export function fail(message) {
  console.error(message);
  process.exit(1);
}

if (process.argv[1] === url.fileURLToPath(import.meta.url)) console.log(installHosts());
