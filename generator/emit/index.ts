import { entriesOf, type Model } from "../model/model.js";
import { listedTools } from "../model/served.js";
import type { OutputFile } from "../shared/files.js";
import { emitCatalog } from "./catalog.js";
import { clientMethod, clientModule } from "./client-module.js";
import { DATABASES_MODULE, databasesModule } from "./databases-module.js";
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
  const methods = listedTools(model).map((tool) => reuse.ofEntry(tool, "client", () => clientMethod(model, tool)));
  return [
    ...entriesOf(model).map((entry) =>
      reuse.ofEntry(entry, "module", () => file(entry.slug, entryModule(model, entry))),
    ),
    ...reuse.ofOutline("modules", () => sharedModules(model)),
    reuse.ofData(methods, "client", () => file("client", clientModule(methods))),
    emitCatalog(model, reuse),
  ];
}

function sharedModules(model: Model): OutputFile[] {
  return [
    ...model.workers.map((worker) => file(worker.slug, workerModule(model, worker))),
    ...model.upstreams.map((upstream) => file(upstream.slug, upstreamModule(upstream))),
    ...(model.databases.length > 0 ? [file(DATABASES_MODULE, databasesModule(model))] : []),
    ...(allHooks(model).length > 0 ? [file("hooks", hooksModule(model))] : []),
    ...(model.definitions.ownedBy(undefined).length > 0 ? [file("schemas", schemasModule(model))] : []),
    file("types", typesModule(model)),
    file("entries", entriesModule(model)),
    file("server", serverModule(model)),
    file("sdk", sdkModule()),
    ...emitDeclarations(model),
  ];
}

function file(name: string, text: string): OutputFile {
  return { path: `generated/${name}.ts`, text };
}
