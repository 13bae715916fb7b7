// One build, and all that could change its outcome.
import fs from "node:fs";
import path from "node:path";
import { errorMessage, isObject, toPosix } from "toolwright/internal/compiler";
import { generate, type Outcome } from "../../compile.js";
import type { Model } from "../../model/model.js";
import type { Cache } from "../../shared/cache.js";
import { type Inputs, isListed, noteInput, recordInputs, stateOf } from "../../shared/inputs.js";

/** They are looked for, and change the build by being there. */
const OPTIONAL_FILES = ["specs", "templates/tools.md.hbs", "tsconfig.json", "package.json"];
const MAX_SEARCHED_FOLDERS = 500;

export interface Rebuilt {
  outcome: Outcome;
  /** Why the compiler itself failed, as it may on a full disk. */
  failure?: string;
  inputs: Inputs;
}

export async function rebuild(projectDir: string, cache: Cache): Promise<Rebuilt> {
  const read: Inputs = new Map();
  const built = await recordInputs(read, async (): Promise<Omit<Rebuilt, "inputs">> => {
    for (const file of OPTIONAL_FILES) noteInput(path.join(projectDir, file));
    try {
      const outcome = await generate(projectDir, { cache });
      if (outcome.model) programFiles(outcome.model).forEach(noteInput);
      return { outcome };
    } catch (error) {
      return { outcome: { diagnostics: [] }, failure: errorMessage(error) };
    }
  });
  const isSource = (file: string): boolean =>
    !/^(generated|dist)\/|(^|\/)node_modules\//.test(toPosix(path.relative(projectDir, file)));
  const inputs = new Map([...read].filter(([file]) => isSource(file)));
  // A failed build cannot name what it lacks, so any new file may be the cure.
  const lacking = built.outcome.model
    ? []
    : [...foldersOf(projectDir), ...Array.from(inputs.keys(), (file) => path.dirname(file))];
  const written = (built.outcome.created ?? []).map((file) => path.join(projectDir, file));
  for (const file of [...lacking.filter((folder) => !inputs.has(folder)), ...written]) inputs.set(file, stateOf(file));
  return { ...built, inputs };
}

/** The scripts of workers and upstreams, which a server runs where they lie. */
function programFiles({ workers, upstreams }: Model): string[] {
  return [...workers, ...upstreams].flatMap(({ command = [], folder }) =>
    command
      .flatMap((word) => (isObject(word) && "file" in word ? path.resolve(folder, String(word.file)) : []))
      .filter((file) => fs.statSync(file, { throwIfNoEntry: false })?.isFile()),
  );
}

/** Nearest first. Of node_modules, only the list of packages. */
function foldersOf(projectDir: string): string[] {
  const folders = [projectDir];
  for (const folder of folders) {
    if (folders.length > MAX_SEARCHED_FOLDERS) break;
    if (folder !== projectDir && path.basename(folder) === "node_modules") continue;
    try {
      const inner = fs.readdirSync(folder, { withFileTypes: true }).filter((each) => each.isDirectory());
      folders.push(...inner.filter(({ name }) => isListed(name)).map(({ name }) => path.join(folder, name)));
    } catch {
      // What cannot be read is no part of the build.
    }
  }
  return folders;
}
