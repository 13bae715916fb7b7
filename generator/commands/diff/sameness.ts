import { isObject, jsonEqual, type SchemaObject } from "toolwright/internal/compiler";
import { isAnnotation, NESTING } from "../../model/subschemas.js";
import { targetOf } from "./alternatives.js";

/** They only give names, and what a name stands for is compared where it is used. */
const NAMING = new Set(["$schema", "$id", "$anchor", "$defs", "definitions"]);
const DRAFT_07_NESTING = new Map([
  ["additionalItems", "one"],
  ["dependencies", "map"],
]);
const UNORDERED = new Set(["required", "enum", "type"]);

/** Whether two schemas say the same, but for their wording. Each comes with the root that its references point into. */
export function areSame(left: unknown, leftRoot: SchemaObject, right: unknown, rightRoot: SchemaObject): boolean {
  const met = new Map<object, Set<object>>();
  const same = (one: unknown, other: unknown): boolean => {
    if (Array.isArray(one) && Array.isArray(other))
      return one.length === other.length && one.every((member, index) => same(member, other[index]));
    if (!isObject(one) || !isObject(other)) return one === other;
    // Any difference ends the whole comparison, so a pair that was met before has none so far.
    if (met.get(one)?.has(other)) return true;
    met.set(one, (met.get(one) ?? new Set()).add(other));
    const keywords = [...new Set([...Object.keys(one), ...Object.keys(other)])];
    return keywords.every((keyword) => isAnnotation(keyword) || NAMING.has(keyword) || sameAt(keyword, one, other));
  };
  const sameAt = (keyword: string, one: SchemaObject, other: SchemaObject): boolean => {
    const [mine, theirs] = [one[keyword], other[keyword]];
    if (mine === undefined || theirs === undefined) return false;
    if (keyword === "$ref") return same(targetOf(one, leftRoot), targetOf(other, rightRoot));
    if (UNORDERED.has(keyword)) return sameMembers([mine].flat(), [theirs].flat());
    const nesting = NESTING.get(keyword) ?? DRAFT_07_NESTING.get(keyword);
    if (nesting !== "map") return nesting ? same(mine, theirs) : jsonEqual(mine, theirs);
    const [ours, yours] = [mine, theirs] as [SchemaObject, SchemaObject];
    return (
      sameMembers(Object.keys(ours), Object.keys(yours)) &&
      Object.keys(ours).every((name) => same(ours[name], yours[name]))
    );
  };
  return same(left, right);
}

function sameMembers(left: readonly unknown[], right: readonly unknown[]): boolean {
  const within = (some: readonly unknown[], all: readonly unknown[]): boolean =>
    some.every((member) => all.some((other) => jsonEqual(member, other)));
  return jsonEqual(left, right) || (within(left, right) && within(right, left));
}
