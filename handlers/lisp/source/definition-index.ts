import type { Definition } from "./definitions.js";

/**
 * Picks from lists of definitions by a key. Each list is gone through once, since an outline asks for the address of
 * every one of a generic function's thousands of methods.
 */
export class DefinitionIndex {
  readonly #groups = new WeakMap<readonly Definition[], Map<string, Definition[]>>();

  constructor(private readonly keysOf: (definition: Definition) => string | string[]) {}

  /** In the order of the list. The same question gets the same array. */
  pick(definitions: Definition[], key: string): Definition[] {
    let groups = this.#groups.get(definitions);
    if (!groups) {
      groups = new Map();
      for (const definition of definitions) {
        const keys = this.keysOf(definition);
        for (const own of typeof keys === "string" ? [keys] : new Set(keys))
          if (!groups.get(own)?.push(definition)) groups.set(own, [definition]);
      }
      this.#groups.set(definitions, groups);
    }
    const picked = groups.get(key) ?? [];
    // The list itself is indexed already, should the caller go on to pick from the result.
    return picked.length === definitions.length ? definitions : picked;
  }
}
