import type { WorkerSpec } from "../spec/format.js";
import { embedFolder } from "./embedded.js";
import { readCommand, readLaunchMap } from "./launch.js";
import type { Worker } from "./model.js";
import { byName, type Declared, declarations, readCode, type Scope, sourceOf } from "./scope.js";

/** Reads one package's `workers` into its scope. */
export function readWorkers(scope: Scope): Worker[] {
  for (const declared of declarations([scope], "workers", "worker").toSorted(byName)) {
    scope.workers.set(declared.name, readWorker(declared));
  }
  return [...scope.workers.values()];
}

function readWorker({ name, node, scope }: Declared<WorkerSpec>): Worker {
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
    group: build.findGroup(node.get("group"), scope),
    command: readCommand(scope, node.get("command"), folder, files !== undefined),
    env: readLaunchMap(scope, node.get("env")),
    rules: { spares, max, idle, shared, breaker: { crashes: 3, seconds: 300, ...breaker }, afterLoss },
    setup: readCode(scope, `setup of ${slug}`, node.get("setup")),
    folder,
    packed: packed && Object.fromEntries(packed),
  };
}
