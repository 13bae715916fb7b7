// Reading and checking shorthand is most of a model's cost, and depends only on what is written and on named schemas.
import { contentHash } from "../shared/files.js";
import type { Located } from "../spec/located.js";
import type { Contract } from "./model.js";
import type { Scope } from "./scope.js";

const keysOfSchemas = new WeakMap<Scope, string>();

/** Only a contract of which nothing was reported is kept, so that no diagnostic is ever lost. */
export function reuseContract(scope: Scope, written: Located, direction: string, read: () => Contract): Contract {
  const { cache, diagnostics } = scope.build;
  const json = JSON.stringify(written.value);
  // What `from` names is in another file.
  if (!cache || diagnostics.hasErrors || json.includes('"from":')) return read();
  if (!keysOfSchemas.has(scope)) {
    const named = Array.from(scope.schemas, ([name, { key, schema, at }]) => [name, key, schema, at.value]);
    keysOfSchemas.set(scope, contentHash(JSON.stringify(named)));
  }
  const key = `${contentHash(keysOfSchemas.get(scope) + json)} ${direction}`;
  const earlier = cache.get(key) as Contract | undefined;
  if (earlier) return earlier;
  const { reports } = diagnostics;
  const contract = read();
  return diagnostics.reports === reports
    ? cache.keep(key, { ...contract, hash: contentHash(JSON.stringify(contract)) })
    : contract;
}
