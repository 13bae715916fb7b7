/** Moves over at most `most` characters. One outside the basic plane takes two of a string's units. */
export function advance(text: string, start: number, most: number): { end: number; count: number } {
  let [end, count] = [start, 0];
  for (; count < most && end < text.length; count++) end += text.codePointAt(end)! > 0xffff ? 2 : 1;
  return { end, count };
}
