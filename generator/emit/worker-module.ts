import type { Model, Worker } from "../model/model.js";
import type { OutputFile } from "../output/files.js";
import { codeFile, literal, Raw, RUNTIME_TYPES } from "./code.js";
import { loaderOf, prebuilt } from "./loaders.js";

export function emitWorkerModule(model: Model, { slug, source, command, env, rules, setup }: Worker): OutputFile {
  const definition = {
    command,
    env,
    rules,
    home: prebuilt(slug),
    // This module lies two folders deep, both here and in dist/.
    projectUrl: new Raw('new URL("../..", import.meta.url)'),
    setup: setup && loaderOf(model, setup),
  };
  const imports = [RUNTIME_TYPES, 'import { prebuilt } from "../prebuilt/index.mjs";'];
  return codeFile(`generated/${slug}.ts`, source, imports, [
    `export default ${literal(definition)} satisfies toolwright.WorkerModule;`,
  ]);
}
