// Walks two schemas side by side, for what matters beyond validity: fields, defaults and path guards.
import { getOwn, jsonEqual, PATH_KEYWORD, preview, type SchemaObject } from "toolwright/internal/compiler";
import {
  type Alternative,
  alternativesOf,
  areDisjoint,
  fieldOf,
  itemOf,
  listedFields,
  patternsOf,
  present,
  type Position,
  distinctIndexes,
} from "./alternatives.js";
import { SchemaNames } from "./inclusion.js";
import { areSame } from "./sameness.js";

export type FieldChange = { path: string } & (
  | { kind: "gone" | "new" }
  | { kind: "default" | "guard"; before: string | undefined; after: string | undefined }
);

/** A place, with the guard that it inherits from the list around it. */
interface GuardedPosition extends Position {
  guard?: string;
}

/** Throws `Undecided`. */
export function fieldChanges(older: SchemaObject, newer: SchemaObject): FieldChange[] {
  const changes: FieldChange[] = [];
  const names = new SchemaNames();
  const met = new Set<string>();
  const walk = (path: string, before: GuardedPosition, after: GuardedPosition): void => {
    const pair = [before, after].map(({ schemas, guard }) => `${names.of(schemas)}:${guard}`).join(" ");
    if (met.has(pair) || (before.guard === after.guard && areSame(before.schemas, older, after.schemas, newer))) return;
    met.add(pair);
    const [olds, news] = [alternativesOf(before), alternativesOf(after)];
    const [oldDefault, newDefault] = [olds, news].map(defaultOf);
    if (news.length > 0 && olds.length > 0 && !jsonEqual(oldDefault, newDefault))
      changes.push({ path, kind: "default", before: shown(oldDefault), after: shown(newDefault) });
    for (const old of olds) {
      const partners = counterpartsOf(old, olds, news);
      if (old.kind === "object") walkFields(path, old, partners);
      for (const partner of partners) {
        const [was, is] = [guardOf(old, before), guardOf(partner, after)];
        if (old.kind === "string" && was !== is) changes.push({ path, kind: "guard", before: was, after: is });
        for (const { index, step } of old.kind === "array" ? distinctIndexes([...old.nodes, ...partner.nodes]) : [])
          walk(path + step, { ...itemOf(old, index), guard: was }, { ...itemOf(partner, index), guard: is });
      }
    }
  };
  const walkFields = (path: string, old: Alternative, partners: readonly Alternative[]): void => {
    const listed = listedFields(old);
    const kept = partners.flatMap(listedFields);
    for (const name of partners.length > 0 ? listed : [])
      if (!kept.includes(name)) changes.push({ path: `${path}.${name}`, kind: "gone" });
    for (const name of kept) if (!listed.includes(name)) changes.push({ path: `${path}.${name}`, kind: "new" });
    for (const partner of partners) {
      for (const name of listed) walk(`${path}.${name}`, fieldOf(old, name), fieldOf(partner, name));
      const patterns = [...old.nodes, ...partner.nodes].flatMap(patternsOf).map(([pattern]) => pattern);
      for (const pattern of [undefined, ...patterns])
        walk(`${path}.*`, unlistedOf(old, pattern), unlistedOf(partner, pattern));
    }
  };
  walk("", { root: older, schemas: [older] }, { root: newer, schemas: [newer] });
  return changes;
}

/** The cases that a value of an old one may fall under now. One that is unchanged stands alone. */
function counterpartsOf(old: Alternative, olds: readonly Alternative[], news: readonly Alternative[]): Alternative[] {
  const objects = [olds, news].map((side) => side.filter(({ kind }) => kind === "object"));
  if (old.kind === "object" && objects.every(({ length }) => length === 1)) return objects[1]!;
  const possible = news.filter((each) => !areDisjoint(old, each));
  const withoutUnions = ({ nodes }: Alternative): SchemaObject[] =>
    nodes.map(({ anyOf: _any, oneOf: _one, ...rest }) => rest);
  const twin =
    possible.length > 1 &&
    possible.find((each) => areSame(withoutUnions(old), old.root, withoutUnions(each), each.root));
  return twin ? [twin] : possible;
}

/** The schemas of the fields that have no name of their own: those of one pattern, or with none, the rest. */
function unlistedOf({ root, nodes }: Alternative, pattern: string | undefined): Position {
  const alike = pattern === undefined ? [] : present(nodes.map((node) => getOwn(node.patternProperties, pattern)));
  const rest = present(nodes.map((node) => node.additionalProperties ?? node.unevaluatedProperties));
  return { root, schemas: alike.length > 0 ? alike : rest };
}

function guardOf({ nodes }: Alternative, { guard }: GuardedPosition): string | undefined {
  return ["write", "read"].find((access) => access === guard || nodes.some((node) => node[PATH_KEYWORD] === access));
}

function defaultOf(alternatives: readonly Alternative[]): unknown {
  return alternatives.flatMap(({ nodes }) => nodes).find((node) => "default" in node)?.default;
}

function shown(value: unknown): string | undefined {
  return value === undefined ? undefined : preview(value);
}
