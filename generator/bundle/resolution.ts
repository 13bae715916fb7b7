// The files that decide what a bundle holds: those in it, and those that the bundler looked for on its way to them.
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import type { Metafile } from "esbuild";
import { stateOf } from "../shared/inputs.js";
import { sourcesOf } from "./esbuild.js";

const CONFIGS = ["tsconfig.json", "jsconfig.json"];
/** A file's time is this coarse, so one that is newer may have changed again without showing it. */
const CLOCK_STEP_MS = 20;
/** The inputs of the compiler's own plug-ins, and what a package's `browser` field has switched off. */
const VIRTUAL = /^[\w()-]{2,}:/;

interface TsConfig {
  extends?: string | string[];
  compilerOptions?: { baseUrl?: string; paths?: Record<string, string[]> };
}

/** Nothing if a file has changed since the bundler `began`, or if a new one in some other place could change the bundle. */
export function statesBehind(
  projectDir: string,
  inputs: Metafile["inputs"],
  began: number,
): { files: string[]; states: [string, string][] } | undefined {
  const files: string[] = [];
  const sought = new Set<string>();
  const folders = new Set<string>();
  for (const [name, { imports }] of Object.entries(inputs).filter(([each]) => !VIRTUAL.test(each))) {
    const file = path.resolve(projectDir, name);
    const folder = path.dirname(file);
    files.push(file);
    folders.add(folder);
    for (const { path: found, original = found, external } of imports) {
      if (external || VIRTUAL.test(found)) continue;
      // A new file may take the place of the one that was found, and a link may come to lead elsewhere.
      const target = path.resolve(projectDir, found);
      sought.add(path.dirname(target));
      if (path.basename(target).startsWith("index.")) sought.add(path.dirname(path.dirname(target)));
      const packageName = /^(@[^/]+\/)?[^./][^/]*/.exec(original)?.[0];
      const places = packageName
        ? foldersUpFrom(folder).flatMap((each) =>
            ["", "package.json"].map((name) => path.join(each, "node_modules", packageName, name)),
          )
        : [...sourcesOf(folder, original), path.resolve(folder, `${original}.ts`)];
      for (const place of places) sought.add(place);
    }
  }
  const above = [...new Set([...folders].flatMap(foldersUpFrom))];
  const configs = withBases(above.flatMap((folder) => CONFIGS.map((name) => path.join(folder, name))));
  if (!configs) return undefined;
  const all = [
    ...new Set([...files, ...sought, ...configs, ...above.map((folder) => path.join(folder, "package.json"))]),
  ];
  const states = all.map((file): [string, string] => [file, stateOf(file)]);
  return all.some((file) => changedAt(file) > began - CLOCK_STEP_MS) ? undefined : { files, states };
}

function foldersUpFrom(folder: string): string[] {
  const parent = path.dirname(folder);
  return parent === folder ? [folder] : [folder, ...foldersUpFrom(parent)];
}

function changedAt(file: string): number {
  try {
    return fs.statSync(file, { throwIfNoEntry: false })?.ctimeMs ?? 0;
  } catch {
    return 0;
  }
}

/** These files and all that they extend. Nothing if one lets an import be sought in several places, or cannot be followed. */
function withBases(files: readonly string[]): Set<string> | undefined {
  const { parse } = createRequire(import.meta.url)("jsonc-parser") as typeof import("jsonc-parser");
  // The bundler reads none of an installed package's own.
  const all = new Set(files.filter((file) => !file.includes(`${path.sep}node_modules${path.sep}`)));
  try {
    for (const file of all) {
      if (!fs.existsSync(file)) continue;
      const { extends: bases = [], compilerOptions: { baseUrl, paths = {} } = {} } = parse(
        fs.readFileSync(file, "utf8"),
      ) as TsConfig;
      if (baseUrl !== undefined || Object.values(paths).some((places) => places.length > 1)) return undefined;
      for (const base of [bases].flat()) {
        const found = createRequire(file).resolve(base);
        if (!found.endsWith(".json")) return undefined;
        all.add(found);
      }
    }
  } catch {
    return undefined;
  }
  return all;
}
