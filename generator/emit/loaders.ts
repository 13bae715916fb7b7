// Expressions that load something at first use, for a module in a folder of generated/.
import path from "node:path";
import type { Code, Model } from "../model/model.js";
import { literal, Raw, specifier } from "./code.js";

/** The modules of resources, prompts and workers lie as deep. */
export const ENTRY_FOLDER = "generated/tools";

export function prebuilt(name: string): Raw {
  return new Raw(`prebuilt(${literal(name)})`);
}

/** Finds the folder of a spec at run time. A module lies two folders deep, both in generated/ and in dist/. */
export function homeOf(slug: string): { home: Raw; projectUrl: Raw } {
  return { home: prebuilt(slug), projectUrl: new Raw('new URL("../..", import.meta.url)') };
}

export function specifierOf({ projectDir }: Model, { file }: Code): string {
  return specifier(path.join(projectDir, ENTRY_FOLDER), file);
}

export function loaderOf(model: Model, code: Code, link = (written: string): string => written): Raw {
  if (!code.isTyped) return prebuilt(code.role);
  return new Raw(`async () => (await import(${literal(link(specifierOf(model, code)))})).${code.exportName}`);
}
