// A package or version manager deletes the folder that Node runs from when it upgrades Node.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { findProgram, foldersOnPath } from "../../system/programs.js";

export interface NodeCommand {
  command: string[];
  env?: Record<string, string>;
}

/** The folder of one version, and what the same manager offers in its place. */
const MANAGERS: [versioned: RegExp, lasting: (home: string, formula: string) => NodeCommand][] = [
  [
    /^(.*)\/Cellar\/([^/]+)\/[^/]+\/bin\/node$/,
    (prefix, formula) => ({ command: [`${prefix}/opt/${formula}/bin/node`] }),
  ],
  // nvm keeps no link. Its name "node" is the newest version that it has.
  [
    /^(.*)\/versions\/node\/v[^/]+\/bin\/node$/,
    (nvm) => ({ command: [`${nvm}/nvm-exec`, "node"], env: { NODE_VERSION: "node" } }),
  ],
  [
    /^(.*)\/node-versions\/v[^/]+\/installation\/bin\/node$/,
    (fnm) => ({ command: [`${fnm}/aliases/default/bin/node`] }),
  ],
  [/^(.*)\/tools\/image\/node\/[^/]+\/bin\/node$/, (volta) => ({ command: [`${volta}/bin/node`] })],
  [/^(.*)\/installs\/node\/[^/]+\/bin\/node$/, (mise) => ({ command: [`${mise}/installs/node/latest/bin/node`] })],
];

export function lastingNode(): NodeCommand {
  const own = process.execPath;
  const managed = MANAGERS.flatMap(([versioned, lasting]) => {
    const [, home, formula] = versioned.exec(own) ?? [];
    return home === undefined ? [] : lasting(home, formula!);
  });
  // Others keep a link on PATH, as Scoop, Snap and Nix do. fnm's is one for each shell.
  const link = /\d/.test(own) && findProgram("node", foldersOnPath(process.env.PATH));
  const isLasting = link && link !== own && !link.includes("fnm_multishells") && fs.realpathSync(link) === own;
  return [...managed, ...(isLasting ? [{ command: [link] }] : [])].find(isNewEnough) ?? { command: [own] };
}

function isNewEnough({ command: [program, ...args], env }: NodeCommand): boolean {
  const { stdout, status } = spawnSync(program!, [...args, "--version"], {
    encoding: "utf8",
    env: { ...process.env, ...env },
    timeout: 10_000,
  });
  return status === 0 && stdout.localeCompare("v20.11", "en", { numeric: true }) >= 0;
}
