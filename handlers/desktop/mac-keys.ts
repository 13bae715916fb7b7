// The virtual key codes of macOS, on a US keyboard.

/** From code 0 on. A space marks a code that is no character of a US keyboard. */
const FIRST_CHARACTERS = "asdfhgzxcv bqweryt123465=97-80]ou[ip lj'k;\\,/nm.";

export const MAC_CODES: ReadonlyMap<string, number> = new Map([
  ...Array.from(FIRST_CHARACTERS, (character, code) => [character, code] as const).filter(([key]) => key !== " "),
  ...[122, 120, 99, 118, 96, 97, 98, 100, 101, 109, 103, 111].map((code, index) => [`F${index + 1}`, code] as const),
  ...Object.entries({
    Enter: 36,
    Tab: 48,
    " ": 49,
    "`": 50,
    Backspace: 51,
    Escape: 53,
    Meta: 55,
    Shift: 56,
    Alt: 58,
    Control: 59,
    Insert: 114,
    Home: 115,
    PageUp: 116,
    Delete: 117,
    End: 119,
    PageDown: 121,
    ArrowLeft: 123,
    ArrowRight: 124,
    ArrowDown: 125,
    ArrowUp: 126,
  }),
]);

export function keyOfMacCode(wanted: number): string | undefined {
  return [...MAC_CODES].find(([, code]) => code === wanted)?.[0];
}
