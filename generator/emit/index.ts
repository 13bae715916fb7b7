import { entriesOf, type Model } from "../model/model.js";
import type { OutputFile } from "../output/files.js";
import { emitCatalog } from "./catalog.js";
import { emitClient } from "./client-module.js";
import { emitDeclarations } from "./declarations.js";
import { emitEntryModule } from "./entry-module.js";
import { emitSdk, emitServer } from "./server-module.js";
import { emitTypes } from "./types-module.js";
import { emitUpstreamModule, emitWorkerModule } from "./worker-module.js";

/** The committed part of `generated/`. */
export function emitCode(model: Model): OutputFile[] {
  return [
    ...entriesOf(model).map((entry) => emitEntryModule(model, entry)),
    ...model.workers.map((worker) => emitWorkerModule(model, worker)),
    ...model.upstreams.map(emitUpstreamModule),
    emitTypes(model),
    emitServer(model),
    emitSdk(),
    emitClient(model),
    emitCatalog(model),
    ...emitDeclarations(),
  ];
}
