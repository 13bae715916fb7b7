// Expressions that load something at first use, for a module in a folder of generated/.
import path from "node:path";
import type { Code, Model } from "../model/model.js";
import { literal, Raw, specifier } from "./code.js";

export function prebuilt(name: string): Raw {
  return new Raw(`prebuilt(${literal(name)})`);
}

/** Finds the folder of a spec at run time. A module lies two folders deep, both in generated/ and in dist/. */
export function homeOf(slug: string): { home: Raw; projectUrl: Raw } {
  return { home: prebuilt(slug), projectUrl: new Raw('new URL("../..", import.meta.url)') };
}

export function loaderOf(model: Model, code: Code): Raw {
  if (!code.isTyped) return prebuilt(code.role);
  const from = specifier(path.join(model.projectDir, "generated/tools"), code.file);
  return new Raw(`async () => (await import(${literal(from)})).${code.exportName}`);
}
