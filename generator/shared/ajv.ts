import { createRequire } from "node:module";

type AjvLibrary = typeof import("ajv/dist/2020.js") & {
  standalone: typeof import("ajv/dist/standalone/index.js").default;
  ValueScope: typeof import("ajv/dist/compile/codegen/index.js").ValueScope;
  compiler: typeof import("ajv/dist/compile/index.js");
};

let library: AjvLibrary | undefined;

/** It is slow to load, and a run that finds its validators made already has no need of it. */
export function loadAjv(): AjvLibrary {
  if (library) return library;
  const require = createRequire(import.meta.url);
  return (library = {
    ...require("ajv/dist/2020.js"),
    standalone: require("ajv/dist/standalone/index.js"),
    ValueScope: require("ajv/dist/compile/codegen/index.js").ValueScope,
    compiler: require("ajv/dist/compile/index.js"),
  }) as AjvLibrary;
}
