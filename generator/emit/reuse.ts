// Lets an emitter skip what has not changed. Each method gives what `make` gives, which must be JSON data.
import { type AnyEntry, entriesOf, type Model } from "../model/model.js";
import type { Cache } from "../shared/cache.js";
import { contentHash } from "../shared/files.js";

export interface Reuse {
  /** `make` may read the entry, the named schemas that it reaches, and all of the model but entries and schemas. */
  ofEntry<T>(entry: AnyEntry, part: string, make: () => T): T;
  /** As `ofEntry`, for text that is quick to make. It lasts only as long as the process. */
  quickOfEntry(entry: AnyEntry, part: string, make: () => string): string;
  /** `make` may read all of the model, but of an entry only its `outlineOf`. */
  ofOutline<T>(part: string, make: () => T): T;
  /** `make` may read only `data`. */
  ofData<T>(data: unknown, part: string, make: () => T): T;
}

export const AFRESH: Reuse = {
  ofEntry: (_entry, _part, make) => make(),
  quickOfEntry: (_entry, _part, make) => make(),
  ofOutline: (_part, make) => make(),
  ofData: (_data, _part, make) => make(),
};

const keyOf = (data: unknown): string => contentHash(JSON.stringify(data));

/** Without what most edits change. */
function outlineOf(entry: AnyEntry): object {
  const none = undefined;
  return {
    ...entry,
    description: none,
    input: none,
    output: none,
    listing: none,
    readOnlyListing: none,
    wholeSchemas: none,
    examples: none,
  };
}

/** The same facts in less text. A listing's schemas follow from the rest. */
function briefly(entry: AnyEntry): object {
  if (entry.kind !== "tool") return entry;
  const { input, output, listing } = entry;
  return {
    ...entry,
    input: input.hash ?? input,
    output: output?.hash ?? output,
    listing: { ...listing, inputSchema: undefined, outputSchema: undefined },
    readOnlyListing: undefined,
    wholeSchemas: undefined,
  };
}

export function reuseFrom(cache: Cache, model: Model): Reuse {
  const { tools: _tools, resources: _resources, prompts: _prompts, code: _code, definitions, ...rest } = model;
  const entries = entriesOf(model);
  const named = definitions.ownedBy(undefined);
  const shared = keyOf(rest);
  const namedKeys = new Map(named.map((definition) => [definition, keyOf(definition)]));
  const reachedBy = (entry: AnyEntry): unknown[] =>
    [entry.input, entry.kind === "tool" && entry.output].flatMap((contract) =>
      contract && named.length > 0
        ? Array.from(definitions.reachedFrom(contract.declared), (each) => namedKeys.get(each))
        : [],
    );
  const keys = new Map(
    entries.map((entry) => [
      entry,
      keyOf([shared, briefly(entry), reachedBy(entry), definitions.ownedBy(entry.identifier)]),
    ]),
  );
  const outline = keyOf([shared, [...namedKeys.values()], entries.map(outlineOf)]);
  return {
    ofEntry: (entry, part, make) => cache.reuse(`${keys.get(entry)} ${part}`, make),
    quickOfEntry: (entry, part, make) => cache.reuseInMemory(`${keys.get(entry)} ${part}`, make),
    ofOutline: (part, make) => cache.reuse(`${outline} ${part}`, make),
    ofData: (data, part, make) => cache.reuse(`${keyOf(data)} ${part}`, make),
  };
}
