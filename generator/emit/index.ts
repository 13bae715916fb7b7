import { entriesOf, type Model } from "../model/model.js";
import type { OutputFile } from "../shared/files.js";
import { emitCatalog } from "./catalog.js";
import { emitClient } from "./client-module.js";
import { emitDeclarations } from "./declarations.js";
import { entryModule } from "./entry-module.js";
import { emitHooks } from "./hooks-module.js";
import { AFRESH } from "./reuse.js";
import { emitEntries, emitSdk, emitServer } from "./server-module.js";
import { emitTypes } from "./types-module.js";
import { emitUpstreamModule, emitWorkerModule } from "./worker-module.js";

/** The committed part of `generated/`. */
export function emitCode(model: Model, reuse = AFRESH): OutputFile[] {
  return [
    ...entriesOf(model).map((entry) => ({
      path: `generated/${entry.slug}.ts`,
      text: reuse(entry, "module", () => entryModule(model, entry)),
    })),
    ...model.workers.map((worker) => emitWorkerModule(model, worker)),
    ...model.upstreams.map(emitUpstreamModule),
    ...emitHooks(model),
    emitTypes(model),
    emitEntries(model),
    emitServer(model),
    emitSdk(),
    emitClient(model, reuse),
    emitCatalog(model),
    ...emitDeclarations(model),
  ];
}
