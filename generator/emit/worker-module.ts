import type { Model, Upstream, Worker } from "../model/model.js";
import { code, literal } from "./code.js";
import { homeOf, loaderOf, moduleUrl } from "./loaders.js";
import { exportDefault, importNames, importRuntimeTypes, printModule } from "./structures.js";

export function workerModule(model: Model, worker: Worker): string {
  const { command, env, rules, usedBy, setup } = worker;
  return launchModule(worker, "WorkerModule", { command, env, rules, usedBy, setup: setup && loaderOf(model, setup) });
}

export function upstreamModule(upstream: Upstream): string {
  const { name, slug, command, env, url, headers, auth, sandbox, usedBy } = upstream;
  return launchModule(upstream, "UpstreamModule", {
    name,
    key: slug,
    command,
    env,
    url,
    headers,
    auth,
    sandbox,
    usedBy,
  });
}

function launchModule({ slug, source }: Worker | Upstream, type: string, members: object): string {
  const definition = { ...members, ...homeOf(slug) };
  return printModule(source, [
    [importRuntimeTypes(), importNames("../prebuilt/index.mjs", ["prebuilt"])],
    moduleUrl(),
    exportDefault(code`${literal(definition)} satisfies toolwright.${type}`),
  ]);
}
