import fs from "node:fs";
import path from "node:path";
import Handlebars from "handlebars";
import { type JsonObject, toPosix } from "toolwright/internal/compiler";
import { writeAll } from "../../output/write.js";
import type { OutputFile } from "../../shared/files.js";
import { readPackageFile } from "../../shared/package-root.js";
import { SPEC_EXTENSION } from "../../spec/includes.js";
import { isFolder, listFiles } from "../../spec/source-file.js";
import { readManifest } from "./manifest.js";
import { additionsTo } from "./package-additions.js";
import { findInstalled, type Surroundings, surroundingsOf } from "./surroundings.js";

const SET_UP = ["tsconfig.json", ".gitignore", "AGENTS.md"];
const SAMPLE = ["specs/server.yaml", "specs/greet.yaml", "handlers/greet.ts"];
/** In a CommonJS package, these tell TypeScript that the code beside them is ES modules. */
const MODULE_MARKS = ["generated/package.json", "handlers/package.json"];
const PNPM_VERSION = "10";

export interface InitReport {
  changes: string[];
  notes: string[];
  /** Commands, in order. */
  next: string[];
}

/** Writes what a project lacks. A project that has specs gets no sample. */
export function init(dir: string, folder = "."): InitReport {
  const projectDir = path.resolve(dir, folder);
  const surroundings = surroundingsOf(projectDir);
  const { manager } = surroundings;
  const isMissing = (file: string): boolean => !fs.lstatSync(path.join(projectDir, file), { throwIfNoEntry: false });
  const filesIn = (name: string): string[] =>
    isFolder(path.join(projectDir, name)) ? listFiles(path.join(projectDir, name)) : [];
  const installed = findInstalled(projectDir, "toolwright");
  const view = {
    name: slugOf(path.basename(projectDir)) || "mcp-server",
    toolwright: installed ? toPosix(path.relative(projectDir, installed)) : "node_modules/toolwright",
  };

  const existing = readManifest(projectDir);
  const manifest = existing ?? { text: render("package.json", view), data: { type: "module" } };
  const { text, scripts, packages, instead } = additionsTo(manifest, projectDir, manager);
  const needsMarks = manifest.data.type !== "module" && MODULE_MARKS.some(isMissing);
  // A mark would change how code that is there already is loaded.
  const mayMark = needsMarks && MODULE_MARKS.every((mark) => filesIn(path.dirname(mark)).length === 0);
  const hasSpecs = filesIn("specs").some((file) => SPEC_EXTENSION.test(file));
  const created = [
    { path: "package.json", text },
    ...[...SET_UP, ...(hasSpecs ? [] : SAMPLE)].map((file) => ({ path: file, text: render(file, view) })),
    ...(mayMark ? MODULE_MARKS : []).map((file) => ({ path: file, text: '{ "type": "module" }\n' })),
    workflowOf(projectDir, surroundings),
  ].filter((file) => isMissing(file.path));
  writeAll(projectDir, created);
  // In place, so that its mode, its owner and any link to it stay.
  if (existing && text !== existing.text) fs.writeFileSync(path.join(projectDir, "package.json"), text);

  const added = [...scripts.map((name) => `the script ${name}`), ...packages];
  return {
    changes: [
      ...created.map((file) => `Created ${file.path}`),
      ...(existing ? added.map((what) => `Added ${what} to package.json`) : []),
    ],
    notes: [
      ...Array.from(instead, ([name, command]) => `The script "${name}" is taken. In its place, run: ${command}`),
      ...(needsMarks && !mayMark
        ? [
            'This package is CommonJS. To type-check generated/ and handlers/, tsconfig.json needs "module": "preserve".',
          ]
        : []),
    ],
    next: [
      ...(installed ? [] : ["install toolwright"]),
      ...(installed && packages.length > 0 ? [`${manager.name} install`] : []),
      instead.get("generate") ?? `${manager.name} run generate`,
    ],
  };
}

function workflowOf(projectDir: string, surroundings: Surroundings): OutputFile {
  const { repository, installRoot, manager, isPinned, runningVersion = PNPM_VERSION } = surroundings;
  const inRepository = (place: string): string => toPosix(path.relative(repository, place));
  const folder = inRepository(projectDir);
  const file = path.join(repository, ".github/workflows", `${slugOf(`toolwright ${folder}`)}.yml`);
  const text = render(".github/workflows/toolwright.yml", {
    ...manager,
    [manager.name]: true,
    version: runningVersion,
    // JSON's quotes are YAML's too.
    title: JSON.stringify(`Toolwright (${folder})`),
    folder: folder && JSON.stringify(folder),
    installRoot: installRoot !== projectDir && JSON.stringify(inRepository(installRoot) || "."),
    pinnedIn: isPinned && JSON.stringify(inRepository(path.join(installRoot, "package.json"))),
  });
  return { path: toPosix(path.relative(projectDir, file)), text };
}

function render(file: string, view: JsonObject): string {
  const template = readPackageFile(`generator/templates/init/${file.replace(/^\./, "")}.hbs`);
  return Handlebars.compile(template, { noEscape: true })(view);
}

function slugOf(text: string): string {
  return text
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^-|-$/g, "");
}
