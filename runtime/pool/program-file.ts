// Threads and processes start from files. A user's bundler leaves those behind, so each has a packed copy that it takes.
import fs from "node:fs";
import path from "node:path";
import url from "node:url";
import type { Lazy, PackedFiles } from "../contract/definition.js";
import { cacheRoot, unpack } from "./cache.js";

/** The path of the program `name` that lies beside a module, or of its copy. A CommonJS bundle has no `moduleUrl`. */
export async function programFile(
  name: string,
  moduleUrl: string | undefined,
  copy: Lazy<PackedFiles>,
): Promise<string> {
  const beside = moduleUrl && url.fileURLToPath(new URL(name, moduleUrl));
  return beside && fs.existsSync(beside) ? beside : unpackProgram(copy);
}

export async function unpackProgram(copy: Lazy<PackedFiles>): Promise<string> {
  return path.join(await unpack(cacheRoot(process.env), (await copy()).default), "program.mjs");
}
