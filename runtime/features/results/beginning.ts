// As much of a text or a JSON value as fits in some bytes.
import { jsonBytes, textWithin } from "../../contract/bytes.js";
import { isObject, type JsonObject, pointerSegment, setOwn } from "../../contract/json.js";
import { markedLike } from "../../contract/numerals.js";

/** A part that gets less room than this is left out, since a stump of it would only mislead. */
const SMALLEST_SHARE = 100;
/** Each level measures all below it again. */
const DEEPEST = 8;

/**
 * A list keeps its first items whole, and an object its small members. `cuts` is told of each place in words.
 * Undefined if nothing of the value fits.
 */
export function valueWithin(value: unknown, room: number, cuts: string[], pointer = "", depth = 0): unknown {
  if (typeof value === "string") {
    const text = textWithin(value, room, jsonBytes);
    cuts.push(`${pointer} is cut`);
    return text;
  }
  if (Array.isArray(value)) {
    let [count, used] = [0, 1];
    while (count < value.length && (used += jsonBytes(value[count]) + 1) <= room) count++;
    cuts.push(`${pointer || "the list"} has ${count} of ${value.length} items`);
    return markedLike(value, value.slice(0, count));
  }
  return isObject(value) && depth < DEEPEST ? membersWithin(value, room, cuts, pointer, depth) : undefined;
}

function membersWithin(value: JsonObject, room: number, cuts: string[], pointer: string, depth: number): JsonObject {
  const members = Object.entries(value).map(([name, member]) => {
    const overhead = jsonBytes(name) + 2;
    return { name, member, overhead, size: overhead + jsonBytes(member) };
  });
  const bySize = members.toSorted((a, b) => a.size - b.size);
  // The smallest come first, and each takes no more than an even share of what they leave.
  let [left, whole] = [room - 1, 0];
  while (whole < bySize.length && bySize[whole]!.size <= left / (bySize.length - whole)) left -= bySize[whole++]!.size;
  const large = bySize.slice(whole);
  const kept = new Map(bySize.slice(0, whole).map(({ name, member }) => [name, member]));
  // Many members, as of a map, are not all cut to stumps: the first stay whole.
  const isCrowded = large.length > 1 && left / large.length < SMALLEST_SHARE * 4;
  for (const [index, { name, member, overhead, size }] of (isCrowded ? members : large).entries()) {
    if (kept.has(name)) continue;
    const share = isCrowded ? left : Math.floor(left / (large.length - index));
    const mayCut = !isCrowded && share - overhead >= SMALLEST_SHARE;
    const part =
      size <= share
        ? member
        : mayCut
          ? valueWithin(member, share - overhead, cuts, `${pointer}/${pointerSegment(name)}`, depth + 1)
          : undefined;
    if (part === undefined) continue;
    kept.set(name, part);
    left -= part === member ? size : overhead + jsonBytes(part);
  }
  if (kept.size < members.length) cuts.push(`${pointer || "the object"} has ${kept.size} of ${members.length} members`);
  const beginning = markedLike(value, {});
  for (const { name } of members) if (kept.has(name)) setOwn(beginning, name, kept.get(name));
  return beginning;
}
