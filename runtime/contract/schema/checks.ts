// Keywords whose plain check would cost more than reading the value. Compiled validators and `Shape` share them.
import { isObject, jsonEqual } from "../json.js";

export function countCharacters(text: string): number {
  let count = text.length;
  if (/[\ud800-\udbff]/.test(text)) for (let i = 0; i < text.length; i++) if (text.codePointAt(i)! > 0xffff) count--;
  return count;
}

const scalarsOf = new WeakMap<readonly unknown[], Set<unknown>>();

export function isAmong(values: readonly unknown[], value: unknown): boolean {
  if (typeof value === "object" && value !== null) return values.some((each) => jsonEqual(each, value));
  if (values.length <= 16) return values.includes(value);
  if (!scalarsOf.has(values)) scalarsOf.set(values, new Set(values));
  return scalarsOf.get(values)!.has(value);
}

export function hasDuplicates(items: readonly unknown[]): boolean {
  if (items.length < 2) return false;
  // A caller who could foresee the hashes could make them all collide.
  seed ??= crypto.getRandomValues(new Int32Array(1))[0]!;
  const mask = 2 ** Math.ceil(Math.log2(items.length * 2)) - 1;
  const [places, hashes] = mask < 64 ? [[], []] : [new Int32Array(mask + 1), new Int32Array(mask + 1)];
  for (let index = 0; index < items.length; index++) {
    const hash = hashOf(items[index]);
    let slot = hash & mask;
    for (; places[slot]; slot = (slot + 1) & mask)
      if (hashes[slot] === hash && jsonEqual(items[places[slot]! - 1], items[index])) return true;
    places[slot] = index + 1;
    hashes[slot] = hash;
  }
  return false;
}

let seed: number | undefined;
const number = new Float64Array(1);
const halves = new Int32Array(number.buffer);
/** In a tree of unique lists, each level would otherwise hash all below it again. */
let known: Map<object, number> | undefined;
const WORTH_KEEPING = 256;
let work = 0;

function mix(hash: number, part: number): number {
  const mixed = Math.imul(hash ^ part, 0x9e3779b1);
  return Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) ^ (mixed >>> 13);
}

function hashOf(value: unknown): number {
  work++;
  // Empty values of all kinds must differ, or lists of them would collide.
  let hash = mix(seed!, value === null ? 0 : Array.isArray(value) ? 1 : (typeof value).charCodeAt(0));
  if (typeof value === "string") {
    for (let i = 0; i < value.length; i++) hash = mix(hash, value.charCodeAt(i));
    work += value.length >> 3;
    return hash;
  }
  if (typeof value !== "object" || value === null) {
    // Adding 0 makes -0 the same as 0.
    number[0] = Number(value) + 0;
    return mix(mix(hash, halves[0]!), halves[1]!);
  }
  const earlier = known?.get(value);
  if (earlier !== undefined) return earlier;
  const before = work;
  // The order of fields does not count.
  if (isObject(value)) for (const key in value) hash = (hash + mix(mix(hashOf(key), 2), hashOf(value[key]))) | 0;
  else for (const item of value as unknown[]) hash = mix(mix(hash, 3), hashOf(item));
  if (work - before > WORTH_KEEPING) {
    // A handler may change the value later.
    if (!known) queueMicrotask(() => (known = undefined));
    (known ??= new Map()).set(value, hash);
    work = before;
  }
  return hash;
}
