import { entriesOf, type Model } from "../model/model.js";
import { listedTools } from "../model/served.js";
import type { OutputFile } from "../shared/files.js";
import { emitCatalog } from "./catalog.js";
import { clientMethod, clientModule } from "./client-module.js";
import { emitDeclarations } from "./declarations.js";
import { entryModule } from "./entry-module.js";
import { allHooks, hooksModule } from "./hooks-module.js";
import { AFRESH } from "./reuse.js";
import { schemasModule } from "./schemas-module.js";
import { entriesModule, sdkModule, serverModule } from "./server-module.js";
import { typesModule } from "./types-module.js";
import { upstreamModule, workerModule } from "./worker-module.js";

/** The committed part of `generated/`. */
export function emitCode(model: Model, reuse = AFRESH): OutputFile[] {
  const file = (name: string, text: string): OutputFile => ({ path: `generated/${name}.ts`, text });
  return [
    ...entriesOf(model).map((entry) =>
      file(
        entry.slug,
        reuse(entry, "module", () => entryModule(model, entry)),
      ),
    ),
    ...model.workers.map((worker) => file(worker.slug, workerModule(model, worker))),
    ...model.upstreams.map((upstream) => file(upstream.slug, upstreamModule(upstream))),
    ...(allHooks(model).length > 0 ? [file("hooks", hooksModule(model))] : []),
    ...(model.definitions.ownedBy(undefined).length > 0 ? [file("schemas", schemasModule(model))] : []),
    file("types", typesModule(model)),
    file("entries", entriesModule(model)),
    file("server", serverModule(model)),
    file("sdk", sdkModule()),
    file("client", clientModule(listedTools(model).map((tool) => clientMethod(model, tool)))),
    emitCatalog(model),
    ...emitDeclarations(model),
  ];
}
