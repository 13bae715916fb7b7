// What a change of schema means to those who send its values, or receive them.
import { errorMessage, jsonEqual, PATH_KEYWORD, type SchemaObject } from "toolwright/internal/compiler";
import { isAnnotation, someSchema, without } from "../../model/subschemas.js";
import { Undecided } from "./alternatives.js";
import { type Change, noted, when } from "./change.js";
import { type FieldChange, fieldChanges } from "./fields.js";
import { type Gap, gapsBetween } from "./inclusion.js";
import { areSame } from "./sameness.js";

type Wording = Record<Gap["kind"], (detail: string) => string>;

const undecided = (keyword: string): string => `cannot be shown to be compatible, because of its "${keyword}".`;
const SENT: Wording = {
  values: (values) => `no longer accepts ${values}.`,
  absent: () => "is no longer accepted.",
  required: () => "is now required.",
  limit: (limit) => `is now held to ${limit}.`,
  undecided,
};
const RECEIVED: Wording = {
  values: (values) => `may now be ${values}.`,
  absent: () => "was ruled out, and may now appear.",
  required: () => "may now be absent.",
  limit: (limit) => `is no longer held to ${limit}.`,
  undecided,
};

/** For arguments and settings, each old value must still be valid. */
export function sentChanges(name: string, older: SchemaObject, newer: SchemaObject): Change[] {
  return compare(name, older, newer, () => gapsBetween(older, newer), SENT);
}

/** For results, each new value must have been valid. */
export function receivedChanges(name: string, older: SchemaObject, newer: SchemaObject): Change[] {
  return compare(name, older, newer, () => gapsBetween(newer, older), RECEIVED);
}

export function guardChanges(name: string, older: SchemaObject, newer: SchemaObject): Change[] {
  if (![older, newer].some((schema) => someSchema(schema, (node) => PATH_KEYWORD in node))) return [];
  const describe = (change: FieldChange): Change[] => {
    if (change.kind !== "guard") return [];
    const { path, before, after } = change;
    if (before === "write" || after === undefined)
      return noted("unsafe", `${name}${path} ${after ? 'is now only "path: read"' : `lost "path: ${before}"`}.`);
    return noted("breaking", `${name}${path} is now "path: ${after}", which refuses some paths.`);
  };
  return breakingIfUndecided(`${name}'s path guards`, () => fieldChanges(older, newer).flatMap(describe));
}

function compare(
  name: string,
  older: SchemaObject,
  newer: SchemaObject,
  findGaps: () => Gap[],
  wording: Wording,
): Change[] {
  if (jsonEqual(older, newer)) return [];
  const reworded = noted("wording", `${name} is worded otherwise.`);
  // An extension keyword may hold the target of a reference.
  const isWording = (keyword: string): boolean => isAnnotation(keyword) && !keyword.startsWith("x-");
  if (jsonEqual(without(older, isWording), without(newer, isWording))) return reworded;
  return breakingIfUndecided(name, () => {
    if ([older, newer].some(rebasesReferences)) throw new Undecided("it has a nested $id or a $dynamicRef");
    if (areSame(older, older, newer, newer)) return reworded;
    const fields = fieldChanges(older, newer);
    const gone = new Set(fields.filter(({ kind }) => kind === "gone").map(({ path }) => path));
    const gaps = merged(findGaps().filter(({ path }) => !gone.has(path)));
    const changes = [
      ...gaps.flatMap(({ path, kind, detail }) => noted("breaking", `${name}${path} ${wording[kind](detail)}`)),
      ...fields
        .filter(({ kind, path }) => kind !== "new" || !gaps.some((each) => each.path === path))
        .flatMap((change) => describeField(name + change.path, change, wording === SENT)),
    ];
    const otherwise = wording === SENT ? "still accepts all that it did" : "still holds only what it could";
    return changes.length > 0 ? changes : noted("compatible", `${name} has changed, and ${otherwise}.`);
  });
}

function describeField(place: string, change: FieldChange, isSent: boolean): Change[] {
  if (change.kind === "gone") return noted("breaking", `${place} is gone.`);
  if (change.kind !== "default") return when(change.kind === "new", "compatible", `${place} is new.`);
  const { before, after } = change;
  if (before === undefined) return noted("compatible", `${place} now has the default ${after}.`);
  // A call that leaves the field out now means something else, and a result may now lack it.
  if (after === undefined) return noted("breaking", `${place} lost its default ${before}.`);
  return noted(isSent ? "breaking" : "compatible", `${place} has the default ${after}, which was ${before}.`);
}

/** The values that one place refuses go in one sentence. */
function merged(gaps: readonly Gap[]): Gap[] {
  return gaps.flatMap((gap) => {
    if (gap.kind !== "values") return gap;
    const together = gaps.filter(({ kind, path }) => kind === "values" && path === gap.path);
    const detail = together
      .map((each) => each.detail)
      .join(" or ")
      .replace("an integer or a fraction", "a number");
    return together[0] === gap ? { ...gap, detail } : [];
  });
}

/** A pointer then need not start at the root. */
function rebasesReferences({ $id: _id, ...root }: SchemaObject): boolean {
  const json = JSON.stringify(root);
  return json.includes('"$dynamicRef":"') || (json.includes('"$id":"') && json.includes('"$ref":"'));
}

/** A schema from a file may be too deep or malformed, which settles nothing either. */
function breakingIfUndecided(name: string, decide: () => Change[]): Change[] {
  try {
    return decide();
  } catch (error) {
    if (!(error instanceof Undecided || error instanceof RangeError || error instanceof SyntaxError)) throw error;
    return noted("breaking", `${name} cannot be shown to be compatible: ${errorMessage(error)}.`);
  }
}
