/** Windows refuses these as file names, whatever the extension. */
const DEVICE_NAME = /^(con|prn|aux|nul|com\d|lpt\d)$/i;

export function pascalCase(name: string): string {
  const words = name.split(/[^A-Za-z0-9]+/).filter(Boolean);
  const joined = words.map((word) => word[0]!.toUpperCase() + word.slice(1)).join("");
  return /^[A-Z]/.test(joined) ? joined : `_${joined}`;
}

export function camelCase(identifier: string): string {
  return identifier[0]!.toLowerCase() + identifier.slice(1);
}

/** Hands out names that differ. A name that is taken gets a number. */
export class Names {
  readonly #taken: Set<string>;

  constructor(reserved: readonly string[] = []) {
    this.#taken = new Set(reserved);
  }

  has(name: string): boolean {
    return this.#taken.has(name);
  }

  /** A stem that is free with each of the endings. */
  claim(wanted: string, endings: readonly string[] = [""], separator = ""): string {
    let stem = wanted;
    const isTaken = (ending: string): boolean => this.#taken.has(stem + ending);
    for (let count = 2; endings.some(isTaken); count++) stem = `${wanted}${separator}${count}`;
    for (const ending of endings) this.#taken.add(stem + ending);
    return stem;
  }

  claimFile(folder: string, name: string): string {
    const slug = name.toLowerCase().replaceAll(".", "-");
    return this.claim(`${folder}/${DEVICE_NAME.test(slug) ? `${slug}_` : slug}`, [""], "-");
  }
}
