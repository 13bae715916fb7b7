// The directions of imports that docs/architecture.md gives.
import { builtinModules } from "node:module";

/** From the top down. Nothing imports from a layer above its own. */
const GENERATOR = [
  "cli",
  "commands",
  "compile",
  "handler-check",
  "output",
  "bundle",
  "emit",
  "lint",
  "model",
  "typescript|sql",
  "spec",
  "shared",
];
const RUNTIME = [
  "server|web|web-entry|shell|internal|index|testing|http|upstream",
  "features|backends|transports",
  "protocol|pool|sandbox|parsers|system",
  "core",
  "contract",
];

/** Folders, or single modules, by name. */
const within = (root, names) => `^${root}/(${names.join("|")})(/|\\.ts$)`;
const forbid = (name, from, to) => ({ name, severity: "error", from, to });

/** A folder that is in no layer can be imported by none. */
const layered = (root, layers) =>
  layers.map((layer, index) =>
    forbid(
      `${root}-layers`,
      { path: within(root, [layer]) },
      { path: `^${root}/`, pathNot: within(root, layers.slice(index)) },
    ),
  );

/** Within a folder, types may refer to each other, and a module may load one lazily that knows its types. */
const acyclic = (path) => [
  forbid("no-file-circle", { path }, { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } }),
  { ...forbid("no-folder-circle", { path }, { circular: true }), scope: "folder" },
];

/** All that is no npm package and no module of Node's. */
const OWN = "^(generator|runtime|handlers|generated|build|dist|docs|specs|test|toolwright)/";

/** Between folders, an import of types counts like any other. */
export const LAYERS = {
  roots: ["generator", "runtime", "handlers"],
  forbidden: [
    ...acyclic("^(generator|runtime|handlers)/"),
    ...layered("generator", GENERATOR),
    forbid(
      "generator-uses-internal",
      { path: "^generator/" },
      { path: OWN, pathNot: "^(generator|toolwright/internal)/" },
    ),
    forbid(
      "handlers-use-public-entries",
      { path: "^handlers/" },
      {
        path: OWN,
        pathNot: "^(handlers/|generated/(types\\.ts$|standalone/)|toolwright/(runtime|http|upstream|parsers/[\\w-]+)$)",
      },
    ),

    ...layered("runtime", RUNTIME),
    forbid("runtime-stands-alone", { path: "^runtime/" }, { path: OWN, pathNot: "^(runtime|build/standalone)/" }),
    forbid("core-is-portable", { path: within("runtime", ["contract", "core", "protocol"]) }, { pathNot: "^runtime/" }),
  ],
  options: { tsPreCompilationDeps: true },
};

/** A server loads no package as it starts, so neither types nor `import()` count here. */
export const START_UP = {
  roots: ["runtime"],
  forbidden: [
    forbid(
      "no-package-at-start-up",
      { path: "^runtime/(index|server|internal/server|shell/main)\\.ts$" },
      { pathNot: `^(runtime/|node:|(${builtinModules.join("|")})$)`, reachable: true },
    ),
  ],
  options: { tsPreCompilationDeps: false, exclude: { dynamic: true } },
};
