import type { Model, Upstream, Worker } from "../model/model.js";
import type { OutputFile } from "../output/files.js";
import { codeFile, literal, Raw, RUNTIME_TYPES } from "./code.js";
import { loaderOf, prebuilt } from "./loaders.js";

export function emitWorkerModule(model: Model, worker: Worker): OutputFile {
  const { command, env, rules, setup } = worker;
  return launchModule(worker, "WorkerModule", { command, env, rules, setup: setup && loaderOf(model, setup) });
}

export function emitUpstreamModule(upstream: Upstream): OutputFile {
  const { name, slug, command, env, url, headers } = upstream;
  return launchModule(upstream, "UpstreamModule", { name, key: slug, command, env, url, headers });
}

function launchModule({ slug, source }: Worker | Upstream, type: string, members: object): OutputFile {
  // This module lies two folders deep, both here and in dist/.
  const definition = { ...members, home: prebuilt(slug), projectUrl: new Raw('new URL("../..", import.meta.url)') };
  const imports = [RUNTIME_TYPES, 'import { prebuilt } from "../prebuilt/index.mjs";'];
  return codeFile(`generated/${slug}.ts`, source, imports, [
    `export default ${literal(definition)} satisfies toolwright.${type};`,
  ]);
}
