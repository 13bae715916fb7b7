import type { Entry } from "../contract/definition.js";
import { lazy } from "../contract/lazy.js";

/** Loads the generated modules, and with them the author's code, at first use. */
export class Modules {
  readonly #preludes: (() => Promise<unknown>)[] = [];

  /** Runs once, before the next module is used. Work that only handlers need stays off the start-up path here. */
  before(prelude: () => unknown): void {
    this.#preludes.push(lazy(async () => prelude()));
  }

  ready(): Promise<unknown> {
    return Promise.all(this.#preludes.map((prelude) => prelude()));
  }

  /** Gives a function that loads an entry's module and makes it ready, once for each entry. */
  loader<Module, Ready, Own extends Entry<Module> = Entry<Module>>(
    prepare: (module: Module, entry: Own) => Promise<Ready>,
  ): (entry: Own) => Promise<Ready> {
    const loaders = new Map<Own, () => Promise<Ready>>();
    const load = async (entry: Own): Promise<Ready> => {
      const [module] = await Promise.all([entry.load(), this.ready()]);
      return prepare(module.default, entry);
    };
    return (entry) => {
      if (!loaders.has(entry))
        loaders.set(
          entry,
          lazy(() => load(entry)),
        );
      return loaders.get(entry)!();
    };
  }
}
