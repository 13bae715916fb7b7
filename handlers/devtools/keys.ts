// From a key's name to the fields of its events, on a US keyboard.
import { ToolError } from "toolwright/runtime";

export interface Key {
  key: string;
  code: string;
  windowsVirtualKeyCode: number;
  text?: string;
}

export interface Chord {
  held: Key[];
  key: Key;
}

export const MODIFIER_BITS: Record<string, number> = { Alt: 1, Control: 2, Meta: 4, Shift: 8 };

const KEY_CODES: Record<string, number> = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  Shift: 16,
  Control: 17,
  Alt: 18,
  Escape: 27,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  Insert: 45,
  Delete: 46,
  Meta: 91,
  ...Object.fromEntries(Array.from({ length: 12 }, (_, index) => [`F${index + 1}`, 112 + index])),
};

const ALIASES = new Map([
  ["ctrl", "Control"],
  ["cmd", "Meta"],
  ["command", "Meta"],
  ["super", "Meta"],
  ["option", "Alt"],
  ["controlormeta", process.platform === "darwin" ? "Meta" : "Control"],
  ["esc", "Escape"],
  ["return", "Enter"],
  ["space", " "],
  ...["Left", "Up", "Right", "Down"].map((side) => [side.toLowerCase(), `Arrow${side}`] as const),
  ...Object.keys(KEY_CODES).map((name) => [name.toLowerCase(), name] as const),
]);

/** A key that types: its characters without and with Shift, its code and its number. */
type TypingKey = readonly [characters: string, code: string, number: number];

const TYPING_KEYS: TypingKey[] = [
  ["  ", "Space", 32],
  [";:", "Semicolon", 186],
  ["=+", "Equal", 187],
  [",<", "Comma", 188],
  ["-_", "Minus", 189],
  [".>", "Period", 190],
  ["/?", "Slash", 191],
  ["`~", "Backquote", 192],
  ["[{", "BracketLeft", 219],
  ["\\|", "Backslash", 220],
  ["]}", "BracketRight", 221],
  ["'\"", "Quote", 222],
  ...Array.from(")!@#$%^&*(", (shifted, digit): TypingKey => [`${digit}${shifted}`, `Digit${digit}`, 48 + digit]),
  ...Array.from({ length: 26 }, (_, index): TypingKey => {
    const letter = String.fromCharCode(65 + index);
    return [letter.toLowerCase() + letter, `Key${letter}`, 65 + index];
  }),
];

/** Reads `Enter`, `a` or `Control+Shift+K`. */
export function parseChord(chord: string): Chord {
  // A plus at the end is the key itself.
  const names = chord.split(/\+(?!$)/);
  const last = names.pop()!;
  const held = names.map((name) => keyNamed(name, false));
  const stray = held.find(({ key }) => !MODIFIER_BITS[key]);
  if (stray) throw badKey(`"${stray.key}" is not a modifier.`);
  const key = keyNamed(
    last,
    held.some((modifier) => modifier.key === "Shift"),
  );
  // A shortcut types nothing.
  return { held, key: held.every((modifier) => modifier.key === "Shift") ? key : { ...key, text: undefined } };
}

function keyNamed(given: string, isShifted: boolean): Key {
  const name = ALIASES.get(given.toLowerCase()) ?? given;
  if (Object.hasOwn(KEY_CODES, name)) {
    const code = MODIFIER_BITS[name] ? `${name}Left` : name;
    return { key: name, code, windowsVirtualKeyCode: KEY_CODES[name]!, text: name === "Enter" ? "\r" : undefined };
  }
  const isCharacter = /^.$/u.test(name);
  const known = TYPING_KEYS.find(([characters, code]) => (isCharacter ? characters.includes(name) : code === name));
  if (!known && !isCharacter) throw badKey(`"${given}" is not a key.`);
  if (!known) return { key: name, code: "", windowsVirtualKeyCode: 0, text: name };
  const [characters, code, windowsVirtualKeyCode] = known;
  const key = isCharacter && !isShifted ? name : characters[Number(isShifted)]!;
  return { key, code, windowsVirtualKeyCode, text: key };
}

function badKey(problem: string): ToolError {
  const advice = `Give one character or one of ${Object.keys(KEY_CODES).join(", ")}, Space, after any modifiers, as in Control+a.`;
  return new ToolError(`${problem} ${advice}`, { code: "bad-key" });
}
