// Expressions that load something at first use, for a module in a folder of generated/.
import path from "node:path";
import type { Code, Model } from "../model/model.js";
import { quote, Raw, specifier } from "./code.js";

/** The modules of resources, prompts and workers lie as deep. */
const ENTRY_FOLDER = "generated/tools";

/** The cast spares the module a declaration file. Bundlers drop it, and so still see the import. */
export function machineCode(file: string): Raw {
  return new Raw(`() => import(${quote(`../${file}`)} as string)`);
}

export function prebuilt(name: string): Raw {
  return new Raw(`prebuilt(${quote(name)})`);
}

/** Finds the folder of a spec at run time. A module lies two folders deep, both in generated/ and in dist/. */
export function homeOf(slug: string): { home: Raw; projectUrl: Raw } {
  return { home: prebuilt(slug), projectUrl: new Raw('new URL("../..", import.meta.url)') };
}

export function loaderOf({ projectDir }: Model, code: Code, folder = ENTRY_FOLDER): Raw {
  if (!code.isTyped) return prebuilt(code.role);
  const from = specifier(path.join(projectDir, folder), code.file);
  return new Raw(`async () => (await import(${quote(from)})).${code.exportName}`);
}
