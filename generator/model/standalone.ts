// Files of handlers/ that run outside the server's own thread, and so are bundled on their own.
import fs from "node:fs";
import path from "node:path";
import { type Diagnostics, startOf } from "../spec/diagnostics.js";
import { shownPath } from "../spec/source-file.js";
import type { Standalone } from "./model.js";

const FILE_NAME = /^(\w[\w-]*)\.(standalone|in-page)\.[cm]?[jt]s$/;

export function standaloneFiles(folder: string): Standalone[] {
  const entries = fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()
    ? fs.readdirSync(folder, { withFileTypes: true })
    : [];
  return entries
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      const file = path.join(folder, entry.name);
      if (entry.isDirectory()) return entry.name === "node_modules" ? [] : standaloneFiles(file);
      const [, name, kind] = FILE_NAME.exec(entry.name) ?? [];
      return name === undefined ? [] : [{ name, kind: kind as Standalone["kind"], file }];
    });
}

export function buildStandalone(projectDir: string, diagnostics: Diagnostics): Standalone[] {
  const byName = new Map<string, Standalone>();
  for (const each of standaloneFiles(path.join(projectDir, "handlers"))) {
    // Some file systems ignore case.
    const first = byName.get(each.name.toLowerCase());
    if (first) {
      const message = `${shownPath(projectDir, first.file)} has the name "${each.name}" too. Rename one of them.`;
      diagnostics.error(startOf(shownPath(projectDir, each.file)), "duplicate", message);
    } else byName.set(each.name.toLowerCase(), each);
  }
  return [...byName.values()];
}
