// Gives characters keys of their own. xdotool would lend one key to each in turn, too briefly for a busy program to
// see which it meant, and would lose their case.

/** The keys that were given characters earlier, by this server or another, are known by their names. */
const OWN_NAME = /^TW\d\d$/;
const MOST_BATCH_CHARACTERS = 200;

export function needsKey(character: string): boolean {
  return character > "\x7f";
}

/** A character goes by its number, so that it is never read as an option, or as part of a chord or a keymap. */
export function keysymOf(character: string): string {
  return `U${character.codePointAt(0)!.toString(16).padStart(4, "0")}`;
}

/** A display's keymap, as xkbcomp writes it. */
export class Keymap {
  readonly #spareNames: string[];

  constructor(private readonly source: string) {
    const inUse = new Set(Array.from(source.matchAll(/^\s*key\s+<(\S+)>\s*\{/gm), ([, name]) => name));
    const keys = Array.from(source.matchAll(/^\s*<(\S+)>\s*=\s*(\d+);/gm), ([, name = "", code]) => ({ name, code }));
    this.#spareNames = keys
      .filter(({ name, code }) => Number(code) <= 255 && (OWN_NAME.test(name) || !inUse.has(name)))
      .map(({ name }) => name)
      .slice(0, 99);
  }

  /** Each key holds two characters, one of them under Shift. */
  get room(): number {
    return this.#spareNames.length * 2;
  }

  /** The source with these characters on the spare keys, in place of those that were there. */
  holding(characters: readonly string[]): string {
    const ownName = (index: number): string => `TW${String(index).padStart(2, "0")}`;
    const keys: string[] = [];
    for (let index = 0; index * 2 < characters.length; index++) {
      const [first, second = first] = characters.slice(index * 2, index * 2 + 2).map(keysymOf);
      keys.push(`key <${ownName(index)}> { type = "TWO_LEVEL", [ ${first}, ${second} ] };`);
    }
    const renamed = new Map(this.#spareNames.map((name, index) => [`<${name}>`, `<${ownName(index)}>`]));
    return this.source
      .replace(/^\s*key\s+<TW\d\d>\s*\{[^}]*\};/gm, "")
      .replace(/<[^\s<>]+>/g, (name) => renamed.get(name) ?? name)
      .replace(/^xkb_symbols.*\{/m, (start) => [start, ...keys].join("\n"));
  }
}

/** Short runs of the text, none of which needs more than `room` characters on spare keys. */
export function batchesOf(text: string, room: number): string[] {
  const batches = [""];
  let needed = new Set<string>();
  for (const character of text) {
    const isNew = needsKey(character) && !needed.has(character);
    if ((isNew && needed.size >= room) || batches.at(-1)!.length >= MOST_BATCH_CHARACTERS) {
      batches.push("");
      needed = new Set();
    }
    if (needsKey(character)) needed.add(character);
    batches[batches.length - 1] += character;
  }
  return batches;
}
