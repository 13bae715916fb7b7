import { createRequire } from "node:module";

type Library = typeof import("ts-morph");

let library: Library | undefined;

/** It is slow to load, so only a run that has TypeScript to read asks for it. */
export function loadTsMorph(): Library {
  return (library ??= createRequire(import.meta.url)("ts-morph") as Library);
}
