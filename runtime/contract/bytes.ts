// Sizes in UTF-8.

export function bytesOf(text: string): number {
  return Buffer.byteLength(text);
}

export function jsonBytes(value: unknown): number {
  return bytesOf(JSON.stringify(value));
}

/** The longest beginning that `measure` finds to fit. It ends between characters. */
export function textWithin(text: string, room: number, measure: (part: string) => number = bytesOf): string {
  const upTo = (length: number): string =>
    text.slice(0, (text.codePointAt(length - 1) ?? 0) > 0xffff ? length - 1 : length);
  let [fits, fitsNot] = [0, Math.min(text.length, room) + 1];
  while (fitsNot - fits > 1) {
    const length = (fits + fitsNot) >> 1;
    if (measure(upTo(length)) <= room) fits = length;
    else fitsNot = length;
  }
  return upTo(fits);
}

/** As `textWithin` for a string of JSON, with a mark where it was cut. */
export function shortened(text: string, room: number): string {
  return jsonBytes(text) <= room ? text : `${textWithin(text, Math.max(0, room - bytesOf("…")), jsonBytes)}…`;
}
