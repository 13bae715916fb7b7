// `toolwright pack`: the server as an MCP bundle, which a desktop host installs from one file.
import fs from "node:fs";
import path from "node:path";
import { type Zippable, zipSync } from "fflate";
import { DRIVERS, writeAtomically } from "toolwright/internal/compiler";
import { buildInMemory, type Outcome } from "../../compile.js";
import type { Model } from "../../model/model.js";
import { type Diagnostics, type Place, startOf } from "../../spec/diagnostics.js";
import { launcherOf } from "./launcher.js";
import { LAUNCHER, manifestOf } from "./manifest.js";
import { collectPackages, type Packages } from "./packages.js";
import { formOf } from "./user-config.js";

export interface Packed extends Outcome {
  bundle?: { file: string; bytes: number; native: string[] };
}

/** A zip file holds local time, so this gives the same bytes in every time zone. */
const NO_TIME = new Date(2000, 0, 1, 12);
const UNIX = 3;
const MOST_FILES = 0xffff;

export async function pack(dir: string, out: string | undefined): Promise<Packed> {
  let packages: Packages | undefined;
  const { dist, ...outcome } = await buildInMemory(dir, (model, diagnostics) => {
    const drivers = model.databases.map(({ entry }) => DRIVERS[entry.engine].name);
    packages = collectPackages(model.projectDir, [...model.server.external, ...drivers]);
    for (const problem of packages.problems) diagnostics.error(serverPlace(model), "not-packable", problem);
    checkProgramFiles(model, diagnostics);
    return model;
  });
  const { model } = outcome;
  if (!model || !packages) return outcome;

  const form = formOf(model);
  const { files, native } = packages;
  const entries = new Map<string, [data: Uint8Array, isProgram: boolean]>();
  const addText = (name: string, text: string): unknown => entries.set(name, [Buffer.from(text), false]);
  addText("manifest.json", `${JSON.stringify(manifestOf(model, form, native.length > 0), undefined, 2)}\n`);
  addText(LAUNCHER, launcherOf(form));
  for (const file of dist.filter((each) => !each.path.startsWith("."))) addText(`dist/${file.path}`, file.text);
  for (const [name, file] of files) entries.set(name, [fs.readFileSync(file), (fs.statSync(file).mode & 0o100) !== 0]);
  if (entries.size > MOST_FILES)
    throw new Error(
      `The bundle would hold ${entries.size} files, and may hold ${MOST_FILES}. List less in "server.external".`,
    );

  const zippable: Zippable = {};
  for (const name of [...entries.keys()].toSorted()) {
    const [data, isProgram] = entries.get(name)!;
    zippable[name] = [data, { attrs: (isProgram ? 0o100755 : 0o100644) * 0x10000 }];
  }
  const bytes = zipSync(zippable, { mtime: NO_TIME, os: UNIX });
  const { name, version } = model.server;
  const file = out ?? path.join(dir, `${`${name}-${version}`.replace(/[^\w.-]+/g, "-").replace(/^[.-]+/, "")}.mcpb`);
  await writeAtomically(file, bytes);
  return { ...outcome, bundle: { file, bytes: bytes.length, native: [...new Set(native)] } };
}

function serverPlace({ server }: Model): Place {
  return server.at.name?.place ?? startOf("specs");
}

/** A file that a command names is in dist/ only if a worker's `files` holds it. */
function checkProgramFiles(model: Model, diagnostics: Diagnostics): void {
  for (const { backend, at } of model.tools) {
    if ("folder" in backend && backend.folder) {
      const message =
        "This tool's command names a file of the project, which would not be in the bundle. Install that as a program, or do its work in a handler.";
      diagnostics.error(at.key, "not-packable", message);
    }
  }
  for (const { at } of model.databases.filter(({ entry }) => entry.file !== undefined)) {
    const message = "This file of the project would not be in the bundle. Take its path from a setting.";
    diagnostics.error(at.at("url"), "not-packable", message);
  }
  const programs = [
    ...model.workers
      .filter(({ packed }) => !packed)
      .map((each) => ({ ...each, kind: "worker", fix: 'Name its folder in "files".' })),
    ...model.upstreams.map((each) => ({
      ...each,
      kind: "upstream",
      fix: "Start it as an installed program, or by its URL.",
    })),
  ];
  for (const { kind, name, source, command = [], fix } of programs) {
    for (const word of command) {
      if (typeof word === "string" || !("file" in word)) continue;
      const message = `The ${kind} "${name}" runs ${word.file}, which would not be in the bundle. ${fix}`;
      diagnostics.error(startOf(source), "not-packable", message);
    }
  }
}
