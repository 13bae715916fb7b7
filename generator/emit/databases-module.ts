import type { Model } from "../model/model.js";
import { code, literal, Raw } from "./code.js";
import { exportDefault, importRuntimeTypes, printModule } from "./structures.js";

/** It lies as deep as a tool's module, so that the project's folder is found from it in dist/ too. */
export const DATABASES_MODULE = "databases/index";

export function databasesModule({ databases }: Model): string {
  const definition = { databases: databases.map(({ entry }) => entry), moduleUrl: new Raw("import.meta.url") };
  return printModule(undefined, [
    importRuntimeTypes(),
    exportDefault(code`${literal(definition)} satisfies toolwright.DatabasesModule`),
  ]);
}
