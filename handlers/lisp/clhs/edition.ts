// The layout that every copy of the HyperSpec shares.

/** A place to read the HyperSpec from. Files are named from its top folder, as in Body/22_c.htm. */
export interface Edition {
  source: "local" | "remote";
  urlOf(file: string): string;
  /** Undefined if there is no such file. Throws `Unreadable` if that cannot be told. */
  read(file: string): Promise<string | undefined>;
}

export class Unreadable extends Error {}

export const SYMBOL_INDEX = "Data/Map_Sym.txt";

/** Each symbol's page. In the index, a line with a name is followed by one with a path. */
export function parseIndex(text: string): Map<string, string> {
  const entries = text.matchAll(/^(\S+)[ \t\r]*\n\.\.\/(Body\/[\w-]+\.htm)/gm);
  return new Map(Array.from(entries, ([, name, file]) => [name!.toUpperCase(), file!]));
}

/** Each level below the chapter is a letter. Undefined for a number that no section can have. */
export function sectionFile(section: string): string | undefined {
  const [chapter = 0, ...levels] = section.split(".").map(Number);
  if (levels.length > 8 || [chapter, ...levels].some((number) => number < 1 || number > 26)) return undefined;
  const letters = levels.map((level) => String.fromCharCode("a".charCodeAt(0) + level - 1));
  return `Body/${String(chapter).padStart(2, "0")}_${letters.join("")}.htm`;
}
