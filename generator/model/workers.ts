import fs from "node:fs";
import path from "node:path";
import { didYouMean, isInside, toPosix, type WorkerText } from "toolwright/internal/compiler";
import type { WorkerSpec } from "../spec/format.js";
import type { Located } from "../spec/located.js";
import { shownPath } from "../spec/source-file.js";
import { embedFolder } from "./embedded.js";
import type { Setting, Worker } from "./model.js";
import { type Build, byName, type Declared, declarations, readCode, type Scope, sourceOf } from "./scope.js";

const PLACEHOLDER = /\{config\.([\w-]+)\}/;

/** Reads one package's `workers` into its scope. */
export function readWorkers(scope: Scope, settings: readonly Setting[]): Worker[] {
  for (const declared of declarations([scope], "workers", "worker").toSorted(byName)) {
    scope.workers.set(declared.name, readWorker(declared, settings));
  }
  return [...scope.workers.values()];
}

function readWorker({ name, node, scope }: Declared<WorkerSpec>, settings: readonly Setting[]): Worker {
  const { build } = scope;
  const { spares = 0, max = 16, idle = 3600, shared = false, breaker, afterLoss } = node.value;
  if (!node.value.command && !node.value.setup && !node.isBroken) {
    build.diagnostics.error(node.key, "missing-key", 'A worker needs a "command", or a "setup" that launches it.');
  }
  if (spares > max)
    build.diagnostics.error(node.at("spares"), "bad-value", `"spares" cannot be more than "max", which is ${max}.`);
  const files = node.get("files");
  const folder = node.resolve(files?.value ?? ".");
  const slug = build.files.claimFile("workers", name);
  const element = (written: Located<string>): WorkerText => {
    const secret = settings.find((setting) => setting.secret && written.value.includes(`{config.${setting.name}}`));
    if (secret)
      build.diagnostics.error(
        written,
        "bad-setting",
        `"${secret.name}" is a secret, and other users can read a command line. Pass it in "env".`,
      );
    return asFile(build, written, folder, files !== undefined) ?? withSettings(build, written, settings);
  };
  const env = node
    .get("env")
    ?.entries()
    .map(([variable, text]) => [variable, withSettings(build, text, settings)]);
  const packed =
    files &&
    Array.from(embedFolder(build, files), ([url, file]) => [
      url.slice(1),
      "blob" in file ? file.blob : Buffer.from(file.text).toString("base64"),
    ]);
  return {
    name,
    slug,
    source: sourceOf(scope, node),
    owner: scope.owner,
    group: build.findGroup(node.get("group")),
    command: node.get("command")?.items().map(element),
    env: env && Object.fromEntries(env),
    rules: { spares, max, idle, shared, breaker: { crashes: 3, seconds: 300, ...breaker }, afterLoss },
    setup: readCode(scope, `setup of ${slug}`, node.get("setup")),
    folder,
    packed: packed && Object.fromEntries(packed),
  };
}

/** An element that names a file, from the spec file, reaches the program as that file's absolute path. */
function asFile(build: Build, written: Located<string>, folder: string, isShipped: boolean): WorkerText | undefined {
  const { value } = written;
  if (path.isAbsolute(value) || PLACEHOLDER.test(value) || !/^[^\0]{1,200}$/.test(value)) return undefined;
  const file = written.resolve(value);
  const isPath = /^\.\.?[\\/]/.test(value);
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

function withSettings(build: Build, written: Located<string>, settings: readonly Setting[]): WorkerText {
  const pieces = written.value.split(PLACEHOLDER);
  const names = settings.map((setting) => setting.name);
  const parts = pieces.map((piece, index) => {
    if (index % 2 === 0) return piece;
    if (!names.includes(piece))
      build.unknownName(written, "unknown-setting", `"${piece}" is not a setting.${didYouMean(piece, names)}`);
    return { setting: piece };
  });
  return pieces.length === 1 ? written.value : parts.filter((part) => part !== "");
}
