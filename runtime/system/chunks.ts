// How dist/ loads its ES modules. Node remembers for ever that one failed, whatever the cause.
import fs from "node:fs";
import path from "node:path";
import url from "node:url";

/** The global under which generated modules find `loadChunk`. */
export const LOAD_CHUNK = "toolwright.loadChunk";

/** A module's imports are read all at once. */
const DESCRIPTORS_NEEDED = 24;

let folder: string | undefined;
const loaded = new Set<string>();
const failures = new Map<string, number>();

/** `load` is the `import` of the module that asks. */
export async function loadChunk(load: (specifier: string) => Promise<unknown>, specifier: string): Promise<unknown> {
  const name = specifier.slice(specifier.lastIndexOf("/") + 1);
  const count = failures.get(name);
  // Under another address it is loaded again, but what it imports is not. So a shortage must not reach those.
  if (!loaded.has(name)) proveDescriptors(`${(folder ??= path.dirname(url.fileURLToPath(import.meta.url)))}/${name}`);
  try {
    const module = await load(count ? `${specifier}?retry=${count}` : specifier);
    loaded.add(name);
    return module;
  } catch (error) {
    failures.set(name, (count ?? 0) + 1);
    throw error;
  }
}

function proveDescriptors(file: string): void {
  const opened: number[] = [];
  try {
    while (opened.length < DESCRIPTORS_NEEDED) opened.push(fs.openSync(file, "r"));
  } finally {
    for (const descriptor of opened) fs.closeSync(descriptor);
  }
}
