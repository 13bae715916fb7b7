// The directions of imports that docs/architecture.md gives.
import { builtinModules } from "node:module";

/** From the top down. Nothing imports from a layer above its own. */
const GENERATOR = ["cli", "commands", "compile", "output", "bundle", "emit", "lint", "model", "spec", "shared"];
const RUNTIME = [
  "server|shell|internal|index|testing|http|upstream",
  "features|backends|transports",
  "protocol|pool|sandbox|parsers",
  "core",
  "contract",
];
const RUNTIME_SEVERITY = "warn";

/** Folders, or single modules, by name. */
const within = (root, names) => `^${root}/(${names.join("|")})(/|\\.ts$)`;
const forbid = (name, from, to, severity = "error") => ({ name, severity, from, to });

/** A folder that is in no layer can be imported by none. */
const layered = (root, layers, severity) =>
  layers.map((layer, index) =>
    forbid(
      `${root}-layers`,
      { path: within(root, [layer]) },
      { path: `^${root}/`, pathNot: within(root, layers.slice(index)) },
      severity,
    ),
  );

const acyclic = (path, severity) => [
  forbid("no-file-circle", { path }, { circular: true }, severity),
  { ...forbid("no-folder-circle", { path }, { circular: true }, severity), scope: "folder" },
];

/** All that is no npm package and no module of Node's. */
const OWN = "^(generator|runtime|handlers|generated|build|dist|docs|specs|test|toolwright)/";

/** An import of types counts like any other. */
export const LAYERS = {
  roots: ["generator", "runtime", "handlers"],
  forbidden: [
    ...acyclic("^(generator|handlers)/"),
    ...layered("generator", GENERATOR),
    forbid(
      "generator-uses-internal",
      { path: "^generator/" },
      { path: OWN, pathNot: "^(generator|toolwright/internal)/" },
    ),
    forbid(
      "handlers-use-public-entries",
      { path: "^handlers/" },
      { path: OWN, pathNot: "^(handlers/|generated/types\\.ts$|toolwright/(runtime|http|upstream|parsers/[\\w-]+)$)" },
    ),

    ...acyclic("^runtime/", RUNTIME_SEVERITY),
    ...layered("runtime", RUNTIME, RUNTIME_SEVERITY),
    forbid("runtime-stands-alone", { path: "^runtime/" }, { path: OWN, pathNot: "^runtime/" }, RUNTIME_SEVERITY),
    forbid(
      "core-is-portable",
      { path: within("runtime", ["contract", "core", "protocol"]) },
      { pathNot: "^runtime/" },
      RUNTIME_SEVERITY,
    ),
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
      RUNTIME_SEVERITY,
    ),
  ],
  options: { tsPreCompilationDeps: false, exclude: { dynamic: true } },
};
