// What `targets: [fetch]` rules out.
import type { Diagnostics } from "../spec/diagnostics.js";
import type { Located } from "../spec/located.js";
import { BACKENDS } from "./backends/index.js";
import { contractNode, hasPaths } from "./contracts.js";
import { entriesOf, type Model } from "./model.js";

export function checkTargets(model: Model, diagnostics: Diagnostics): void {
  const target = model.server.fetchTarget;
  if (!target) return;
  const refuse = (at: Located, what: string, need: string): void =>
    diagnostics.error(at, "bad-target", `${what} cannot work in dist/fetch.mjs, since it needs ${need}.`, {
      at: target,
      message: "The target is named here.",
    });
  for (const entry of entriesOf(model)) {
    const { at, backend } = entry;
    if (backend.kind === "planned" && !BACKENDS[backend.name]!.isPortable)
      refuse(at.at(backend.name).key, `"${backend.name}"`, "a process or a lasting connection");
    if (backend.kind === "code" && backend.isolatedMemoryMb !== undefined)
      for (const key of ["isolate", "sandbox"].filter((each) => at.at(each).value))
        refuse(at.at(key).key, `"${key}"`, "a process");
    if (!contractNode(at, "input").isBroken && hasPaths(entry.input))
      refuse(contractNode(at, "input").key, 'A "path" field', "a workspace");
    if (entry.kind !== "tool") continue;
    if (entry.outputFile) refuse(at.at("outputFile").key, '"outputFile"', "a workspace");
    if (entry.task?.required) refuse(at.at("task", "required").key, "A task", "work that outlasts its request");
  }
  for (const { at } of model.databases) refuse(at.key, "A database", "a process or a lasting connection");
  for (const worker of model.workers) refuse(worker.at.key, "A worker", "a process");
}
