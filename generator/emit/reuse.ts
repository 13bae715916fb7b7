// Lets an emitter skip the entries that have not changed.
import { type AnyEntry, entriesOf, type Model } from "../model/model.js";
import type { Cache } from "../shared/cache.js";
import { contentHash } from "../shared/files.js";

/** The text that `make` gives for a part of an entry. It may read all of the model but the other entries. */
export type Reuse = (entry: AnyEntry, part: string, make: () => string) => string;

export const AFRESH: Reuse = (_entry, _part, make) => make();

export function reuseFrom(cache: Cache, model: Model): Reuse {
  const { tools: _tools, resources: _resources, prompts: _prompts, code: _code, definitions, ...rest } = model;
  const shared = contentHash(JSON.stringify([rest, definitions.ownedBy(undefined)]));
  const keyOf = (entry: AnyEntry): string =>
    contentHash(JSON.stringify([shared, entry, definitions.ownedBy(entry.identifier)]));
  const keys = new Map(entriesOf(model).map((entry) => [entry, keyOf(entry)]));
  return (entry, part, make) => cache.reuse(`${keys.get(entry)} ${part}`, make);
}
