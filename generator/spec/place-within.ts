import type { Located } from "./located.js";
import type { Place } from "./source-file.js";

/**
 * The place of a part of a text. YAML folds, indents and quotes a text, but keeps its other characters in their order,
 * so they are found again one by one.
 */
export function placeWithin({ place, value, origin: { file } }: Located<string>, start: number, end: number): Place {
  const lineStart = file.text.split("\n", place.line - 1).reduce((length, line) => length + line.length + 1, 0);
  let offset = lineStart + place.column - 1;
  const opening = file.text[offset]!;
  if (opening === "|" || opening === ">") offset = file.text.indexOf("\n", offset);
  else if (opening === '"' || opening === "'") offset++;
  const escape = /\\(?:[0abtnvfreN_LP]|x..|u....|U.{8})/y;
  let first = offset;
  for (let index = 0; index < end; index++) {
    if (/\s/.test(value[index]!)) continue;
    for (; file.text[offset] !== value[index]; offset++) {
      if (offset >= file.text.length) return place;
      escape.lastIndex = offset;
      if (opening !== '"' || !escape.test(file.text)) continue;
      offset = escape.lastIndex - 1;
      // Any but a line break or a tab stands for this character.
      if (!/[ntr]/.test(file.text[offset]!)) break;
    }
    if (index === start) first = offset;
    offset++;
  }
  return file.placeAt(first, offset);
}
