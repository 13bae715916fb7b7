import type { Model, Upstream, Worker } from "../model/model.js";
import type { OutputFile } from "../shared/files.js";
import { codeFile, literal, RUNTIME_TYPES } from "./code.js";
import { homeOf, loaderOf } from "./loaders.js";

export function emitWorkerModule(model: Model, worker: Worker): OutputFile {
  const { command, env, rules, setup } = worker;
  return launchModule(worker, "WorkerModule", { command, env, rules, setup: setup && loaderOf(model, setup) });
}

export function emitUpstreamModule(upstream: Upstream): OutputFile {
  const { name, slug, command, env, url, headers, auth } = upstream;
  return launchModule(upstream, "UpstreamModule", { name, key: slug, command, env, url, headers, auth });
}

function launchModule({ slug, source }: Worker | Upstream, type: string, members: object): OutputFile {
  const definition = { ...members, ...homeOf(slug) };
  const imports = [RUNTIME_TYPES, 'import { prebuilt } from "../prebuilt/index.mjs";'];
  return codeFile(`generated/${slug}.ts`, source, imports, [
    `export default ${literal(definition)} satisfies toolwright.${type};`,
  ]);
}
