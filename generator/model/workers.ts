import type { WorkerSpec } from "../spec/format.js";
import { embedFolder } from "./embedded.js";
import { readCommand, readLaunchMap } from "./launch.js";
import { namesCaller } from "./placeholders.js";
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
  const [command, env] = [
    readCommand(scope, node.get("command"), folder, files !== undefined),
    readLaunchMap(scope, node.get("env")),
  ];
  const isForOneCaller = [...(command ?? []), ...Object.values(env ?? {})].some(
    (text) => Array.isArray(text) && namesCaller(text),
  );
  if (isForOneCaller && (shared || spares > 0)) {
    const problem = shared ? "A shared worker serves every caller" : "A spare starts before anyone calls";
    build.diagnostics.error(
      node.at(shared ? "shared" : "spares").key,
      "bad-placeholder",
      `${problem}, so its launch cannot name the caller. A handler can pass ctx.principal with each request.`,
    );
  }
  return {
    name,
    slug,
    source: sourceOf(scope, node),
    owner: scope.owner,
    group: build.findGroup(node.get("group"), scope),
    command,
    env,
    rules: { spares, max, idle, shared, breaker: { crashes: 3, seconds: 300, ...breaker }, afterLoss },
    setup: readCode(scope, `setup of ${slug}`, node.get("setup")),
    folder,
    at: node,
    packed: packed && Object.fromEntries(packed),
  };
}
