// STRESS=full gives these tests their full size, and SEED picks other samples.
import fs from "node:fs";

export const IS_FULL = process.env.STRESS === "full";
export const SEED = Number(process.env.SEED ?? 2026);

export const sized = (quick, full) => (IS_FULL ? full : quick);

/** The options of a test. Its time limit only catches a hang. */
export const PATIENT = { timeout: sized(120_000, 1_800_000) };

/** A server that holds more than this dies, and so fails its test. */
export const heapCap = (megabytes) => ({ NODE_OPTIONS: `--max-old-space-size=${megabytes}` });

export function report(title, figures) {
  if (IS_FULL) fs.writeSync(2, `${title}: ${JSON.stringify(figures)}\n`);
}

export function tally(counts, name) {
  counts[name] = (counts[name] ?? 0) + 1;
}

/** Seeded choices, for tests whose steps depend on what happened so far. */
export function dice(seed = SEED) {
  let state = seed >>> 0;
  const below = (bound) => {
    state = (state + 0x9e3779b9) >>> 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((mixed ^ (mixed >>> 16)) >>> 0) % bound;
  };
  return { below, pick: (choices) => choices[below(choices.length)] };
}

/** Runs `work(index)` for each index below `count`, `width` at a time. */
export async function inParallel(count, width, work) {
  let next = 0;
  const lane = async () => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: width }, lane));
}
