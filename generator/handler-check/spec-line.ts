import { contractNode } from "../model/contracts.js";
import type { Model } from "../model/model.js";
import type { Located } from "../spec/located.js";
import type { Subject } from "./subjects.js";

/** Where the spec states the part that a finding is about, or else the nearest thing around it. */
export function specLineOf(
  { definitions }: Model,
  { code, entry }: Subject,
  [root, ...steps]: readonly string[],
): Located {
  const isOwnContract = entry?.backend.kind === "code" && entry.backend.code.role === code.role;
  const start = isOwnContract && (root === "input" || root === "output") && contractNode(entry.at, root);
  if (!start || start.value === undefined) return code.at;
  const named = definitions.ownedBy(undefined);
  const fieldIn = (fields: Located, name: string): Located | undefined =>
    [fields.at(name), fields.at(`${name}?`)].find(({ value }) => value !== undefined);
  const find = (type: Located, name: string, seen: Set<unknown>): Located | undefined => {
    if (type.value === undefined || seen.has(type.value)) return undefined;
    seen.add(type.value);
    const words: string[] = typeof type.value === "string" ? (type.value.match(/[\w.-]+/g) ?? []) : [];
    const inner = [
      ...named.filter(({ at }) => words.includes(String(at.step))).map(({ at }) => at),
      ...["type", "$ref", "items"].map((keyword) => type.at(keyword)),
      ...["allOf", "anyOf", "oneOf"].flatMap((keyword) => type.at(keyword).items() as Located[]),
    ];
    const own = fieldIn(type.at("fields"), name) ?? fieldIn(type.at("properties"), name);
    return inner.reduce((found, each) => found ?? find(each, name, seen), own);
  };
  let at = start;
  for (const step of steps.filter((each) => each !== "[]")) {
    const field = (at === start && start.step === root ? fieldIn(at, step) : undefined) ?? find(at, step, new Set());
    if (!field) break;
    at = field;
  }
  return at.key;
}
