// What a project's package.json gains.
import fs from "node:fs";
import path from "node:path";
import { getOwn } from "toolwright/internal/compiler";
import { PACKAGE_ROOT } from "../../shared/package-root.js";
import { type Manifest, readManifest, withEntry } from "./manifest.js";
import { findInstalled, type PackageManager } from "./surroundings.js";

const SCRIPTS = {
  generate: "toolwright generate",
  check: "toolwright check",
  test: "toolwright check --strict && toolwright test",
  dev: "toolwright dev --http",
  start: "toolwright generate && node dist/server.js --http",
};
const PLACEHOLDER_TEST = 'echo "Error: no test specified" && exit 1';
const NODE_TYPES = "@types/node";

export interface Additions {
  text: string;
  scripts: string[];
  packages: string[];
  /** For each script whose name is taken, the command to run in its place. */
  instead: Map<string, string>;
}

export function additionsTo({ text, data }: Manifest, projectDir: string, manager: PackageManager): Additions {
  const additions: Additions = { text, scripts: [], packages: [], instead: new Map() };
  for (const [name, command] of Object.entries(SCRIPTS)) {
    // With no script of that name, `npm start` runs server.js.
    const implied =
      name === "start" && fs.existsSync(path.join(projectDir, "server.js")) ? "node server.js" : undefined;
    const present = getOwn(data.scripts, name) ?? implied;
    if (present === undefined || (name === "test" && present === PLACEHOLDER_TEST)) {
      additions.text = withEntry(additions.text, "scripts", name, command);
      additions.scripts.push(name);
    } else if (present !== command) {
      additions.instead.set(name, command.replaceAll("toolwright", `${manager.exec} toolwright`));
    }
  }
  // npm puts toolwright's own copy where the project finds it.
  const hasTypes =
    manager.name === "npm" ||
    findInstalled(projectDir, NODE_TYPES) !== undefined ||
    [data.dependencies, data.devDependencies].some((section) => getOwn(section, NODE_TYPES) !== undefined);
  if (!hasTypes) {
    const range = getOwn(readManifest(PACKAGE_ROOT)!.data.dependencies, NODE_TYPES) as string;
    additions.text = withEntry(additions.text, "devDependencies", NODE_TYPES, range);
    additions.packages.push(NODE_TYPES);
  }
  return additions;
}
