// Expressions that load something at first use, for a module in a folder of generated/.
import path from "node:path";
import type { Code, Model } from "../model/model.js";
import { quote, Raw, specifier } from "./code.js";
import { constant, type Statement } from "./structures.js";

/** The modules of resources, prompts and workers lie as deep. */
const ENTRY_FOLDER = "generated/tools";

/** The cast spares the module a declaration file. Bundlers drop it, and so still see the import. */
export function machineCode(file: string): Raw {
  return new Raw(`() => import(${quote(`../${file}`)} as string)`);
}

export function prebuilt(name: string): Raw {
  return new Raw(`prebuilt(${quote(name)})`);
}

/** The name that `moduleUrl` declares. */
export const MODULE_URL = "moduleUrl";

/** Handlers import their types from these modules, so a project's `tsc` checks them under its own `module`. */
export function moduleUrl(): Statement {
  const leadingTrivia = "// @ts-ignore This is an ES module, even where tsconfig.json says CommonJS.\n";
  return constant({ name: MODULE_URL, initializer: "import.meta.url" }, { isExported: false, leadingTrivia });
}

/** Finds the folder of a spec at run time. A module lies two folders deep, both in generated/ and in dist/. */
export function homeOf(slug: string): { home: Raw; projectUrl: Raw } {
  return { home: prebuilt(slug), projectUrl: new Raw(`new URL("../..", ${MODULE_URL})`) };
}

export function loaderOf({ projectDir }: Model, code: Code, folder = ENTRY_FOLDER): Raw {
  if (!code.isTyped) return prebuilt(code.role);
  const from = specifier(path.join(projectDir, folder), code.file);
  return new Raw(`async () => (await import(${quote(from)})).${code.exportName}`);
}
