import { createRequire } from "node:module";

type Library = typeof import("ts-morph");

let library: Library | undefined;

/** TypeScript's own API. It is set by `loadTsMorph`, so whoever holds a program may use it. */
export let lib: Library["ts"];

/** It is slow to load, so only a run that has TypeScript to read or print asks for it. */
export function loadTsMorph(): Library {
  library ??= createRequire(import.meta.url)("ts-morph") as Library;
  lib = library.ts;
  return library;
}
