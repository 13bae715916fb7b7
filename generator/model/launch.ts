// How workers and upstreams are started.
import fs from "node:fs";
import path from "node:path";
import { isInside, type TextTemplate, toPosix, type WorkerText } from "toolwright/internal/compiler";
import type { Located } from "../spec/located.js";
import { shownPath } from "../spec/source-file.js";
import { namesCaller, PlaceholderReader } from "./placeholders.js";
import type { Scope } from "./scope.js";

export function readLaunchText(scope: Scope, written: Located<string>): WorkerText {
  const parts = new PlaceholderReader(scope).text(written);
  return parts.every((part) => typeof part === "string") ? written.value : parts;
}

export function readLaunchMap(
  scope: Scope,
  written: Located<Record<string, string>> | undefined,
): Record<string, WorkerText> | undefined {
  return written && Object.fromEntries(written.entries().map(([name, text]) => [name, readLaunchText(scope, text)]));
}

/** With `isShipped`, files must lie in `folder`. */
export function readCommand(
  scope: Scope,
  written: Located<string[]> | undefined,
  folder: string,
  isShipped = false,
): WorkerText[] | undefined {
  return written?.items().map((element, index) => {
    const text = readLaunchText(scope, element);
    if (typeof text === "string") return asFile(scope, element, folder, isShipped) ?? text;
    if (index === 0 && namesCaller(text as TextTemplate))
      scope.build.diagnostics.error(
        element,
        "bad-placeholder",
        "This would let a caller's identity choose any program.",
      );
    new PlaceholderReader(scope).refuseSecrets(text as TextTemplate, element);
    return text;
  });
}

/** An element that names a file, from the spec file, reaches the program as that file's absolute path. */
function asFile(
  { build }: Scope,
  written: Located<string>,
  folder: string,
  isShipped: boolean,
): WorkerText | undefined {
  const { value } = written;
  if (path.isAbsolute(value) || !/^[^\0]{1,200}$/.test(value)) return undefined;
  const file = written.resolve(value);
  const isPath = /^\.\.?([\\/]|$)/.test(value);
  if (!fs.existsSync(file) || !(isPath || fs.statSync(file).isFile())) {
    if (isPath)
      build.diagnostics.error(
        written,
        "missing-file",
        `${shownPath(build.projectDir, file)} does not exist. A path is relative to this file.`,
      );
    return undefined;
  }
  if (isShipped && !isInside(folder, file))
    build.diagnostics.error(written, "bad-file", 'This file is outside "files", so it would not be shipped.');
  return { file: toPosix(path.relative(folder, file)) };
}
