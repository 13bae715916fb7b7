// The packages of `server.external`, and all that they need, as a node_modules with no links in it.
import fs from "node:fs";
import { isBuiltin } from "node:module";
import path from "node:path";
import { getOwn, isObject } from "toolwright/internal/compiler";
import { findPackage } from "../../spec/includes.js";
import { isFolder, shownPath } from "../../spec/source-file.js";
import { packageJsonIn } from "./manifest.js";

export interface Packages {
  /** Each file on disk, by its path in the bundle. */
  files: Map<string, string>;
  /** Those that are for this system alone. */
  native: string[];
  problems: string[];
}

interface PackageLocation {
  name: string;
  folder: string;
  /** The packages in whose node_modules it lies, and then itself. */
  trail: string[];
}

/** Only a cycle between clashing versions nests this deep. */
const DEEPEST = 20;

const pathOf = (trail: readonly string[]): string => trail.map((name) => `node_modules/${name}`).join("/");

export function collectPackages(projectDir: string, external: readonly string[]): Packages {
  const packages: Packages = { files: new Map(), native: [], problems: [] };
  const folders = new Map<string, string>();
  const queue: PackageLocation[] = [];
  const need = (name: string, by: PackageLocation, isOptional: boolean): void => {
    const folder = findPackage(name, by.folder);
    if (!folder) {
      const problem = `"${name}" is not installed, and ${by.name} needs it. Install it, so that the bundle can hold it.`;
      if (!isOptional) packages.problems.push(problem);
      return;
    }
    const searched = [...by.trail.map((_, index) => by.trail.slice(0, by.trail.length - index)), []];
    const visible = searched.map((trail) => folders.get(pathOf([...trail, name]))).find(Boolean);
    if (visible === folder) return;
    const trail = visible ? [...by.trail, name] : [name];
    if (trail.length > DEEPEST)
      return void packages.problems.push(`Versions of "${name}" need each other in a circle.`);
    folders.set(pathOf(trail), folder);
    queue.push({ name, folder, trail });
  };
  const project = { name: "server.external", folder: projectDir, trail: [] };
  for (const specifier of external.filter((each) => !isBuiltin(each)).toSorted())
    need(/^(@[^/]+\/)?[^/]*/.exec(specifier)![0], project, false);
  // Breadth first, so that no package is placed where it would hide one that another has counted on.
  for (const placed of queue) {
    const manifest = packageJsonIn(placed.folder);
    const namesIn = (key: string): string[] => (isObject(manifest[key]) ? Object.keys(manifest[key]) : []);
    for (const name of ["dependencies", "optionalDependencies", "peerDependencies"].flatMap(namesIn)) {
      const isNeeded =
        getOwn(manifest.dependencies, name) !== undefined && !namesIn("optionalDependencies").includes(name);
      need(name, placed, !isNeeded);
    }
    const files = filesUnder(placed.folder, new Set());
    for (const file of files) packages.files.set(`${pathOf(placed.trail)}/${shownPath(placed.folder, file)}`, file);
    if (manifest.os || manifest.cpu || files.some((file) => file.endsWith(".node"))) packages.native.push(placed.name);
  }
  return packages;
}

/** A linked package may be someone's working copy, whose history and secrets are not for shipping. */
function filesUnder(folder: string, around: ReadonlySet<string>): string[] {
  const real = fs.realpathSync(folder);
  if (around.has(real)) return [];
  const isLeftOut = (name: string): boolean =>
    /^\.(git|npmrc|env(\..*)?)$/.test(name) || (name === "node_modules" && around.size === 0);
  return fs
    .readdirSync(folder)
    .filter((name) => !isLeftOut(name))
    .map((name) => path.join(folder, name))
    .flatMap((file) =>
      isFolder(file) ? filesUnder(file, new Set([...around, real])) : fs.existsSync(file) ? file : [],
    );
}
