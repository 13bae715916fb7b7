// What tools, resources, prompts, groups and settings share.
import { getOwn, type JsonObject, jsonEqual, preview, type SchemaObject } from "toolwright/internal/compiler";
import { withRequired } from "../../model/served.js";
import type { Catalog, Entry, PromptEntry } from "./catalog.js";
import { type Change, missingFrom, noted, when } from "./change.js";
import { guardChanges, sentChanges } from "./schemas.js";

const WORDS = ["description", "title", "instructions", "icons", "examples"];
const DEPRECATED = "toolwright/deprecated";

/** The keys that the caller has not `handled`. One that this compiler does not know may mean anything. */
export function otherChanges(
  older: JsonObject,
  newer: JsonObject,
  handled: readonly string[],
  words = WORDS,
): Change[] {
  const changed = changedKeys(older, newer).filter((key) => !handled.includes(key));
  const reworded = changed.filter((key) => words.includes(key));
  return [
    ...when(reworded.length > 0, "wording", `its ${reworded.join(", ")} changed.`),
    ...missingFrom(words, changed).flatMap((key) =>
      noted("breaking", `its "${key}" changed, which cannot be shown to be compatible.`),
    ),
  ];
}

function changedKeys(older: JsonObject = {}, newer: JsonObject = {}): string[] {
  return Object.keys({ ...older, ...newer }).filter((key) => !jsonEqual(getOwn(older, key), getOwn(newer, key)));
}

/** Something that people may rely on once it is there. */
export function offerChanges(what: string, older: unknown, newer: unknown): Change[] {
  if (jsonEqual(older, newer)) return [];
  if (older === undefined) return noted("compatible", `it now has the ${what} ${preview(newer)}.`);
  return noted(
    "breaking",
    `its ${what} ${preview(older)} is ${newer === undefined ? "gone" : `now ${preview(newer)}`}.`,
  );
}

/** A program that does not call `read_result` gets only the beginning of what it got whole. */
export function boundChanges(older: unknown, newer: unknown): Change[] {
  if (older === newer) return [];
  if (newer === undefined) return noted("compatible", "its results are no longer cut.");
  const isTighter = older === undefined || Number(newer) < Number(older);
  return noted(isTighter ? "breaking" : "compatible", `its results are now cut at ${Number(newer)} bytes.`);
}

export function entryChanges(older: Entry, newer: Entry, catalog: Catalog, handled: readonly string[]): Change[] {
  const scopes = (from: Entry, to: Entry): string => missingFrom(from.scopes, to.scopes).join(", ");
  return [
    ...groupChanges(older.group, newer.group, catalog),
    ...when(scopes(older, newer), "breaking", `it now needs the scope ${scopes(older, newer)}.`),
    ...when(scopes(newer, older), "unsafe", `it no longer needs the scope ${scopes(newer, older)}.`),
    ...changedKeys(older._meta, newer._meta).flatMap((key) => metaChanges(key, older._meta?.[key], newer._meta?.[key])),
    ...otherChanges(older, newer, [...handled, "name", "group", "scopes", "_meta"]),
  ];
}

function groupChanges(older: string | undefined, newer: string | undefined, { groups }: Catalog): Change[] {
  if (older === newer) return [];
  if (newer === undefined) return noted("compatible", `it has left the group ${older}, and is always on.`);
  if (older !== undefined && withRequired(groups, [older]).has(newer))
    return noted("compatible", `it has moved to the group ${newer}, which ${older} requires.`);
  return noted("breaking", `it has moved to the group ${newer}, so --groups may no longer serve it.`);
}

function metaChanges(key: string, older: unknown, newer: unknown): Change[] {
  if (key === DEPRECATED) return noted("wording", newer ? "it is deprecated." : "it is no longer deprecated.");
  // An app's tool can be hidden from the model.
  const isHarmless = older === undefined && !(key === "ui" && getOwn(newer, "visibility") !== undefined);
  if (isHarmless) return noted("compatible", `it now has "${key}" in its _meta.`);
  return noted("breaking", `"${key}" in its _meta changed, which cannot be shown to be compatible.`);
}

function inputChanges(older: SchemaObject | undefined, newer: SchemaObject | undefined): Change[] {
  return older && newer ? [...sentChanges("input", older, newer), ...guardChanges("input", older, newer)] : [];
}

export function resourceChanges(older: Entry, newer: Entry, catalog: Catalog): Change[] {
  return [
    ...when(older.name !== newer.name, "wording", `it is now called ${newer.name}.`),
    ...offerChanges("type", older.mimeType, newer.mimeType),
    ...inputChanges(older.checkedInput, newer.checkedInput),
    ...entryChanges(older, newer, catalog, ["mimeType", "checkedInput"]),
  ];
}

export function promptChanges(older: PromptEntry, newer: PromptEntry, catalog: Catalog): Change[] {
  const listed = ({ arguments: fields }: PromptEntry): SchemaObject => ({
    type: "object",
    properties: Object.fromEntries(fields.map(({ name }) => [name, {}])),
    required: fields.filter(({ required }) => required).map(({ name }) => name),
    additionalProperties: false,
  });
  const changes = older.checkedInput
    ? inputChanges(older.checkedInput, newer.checkedInput)
    : inputChanges(listed(older), listed(newer));
  return [
    ...changes,
    ...when(
      changes.length === 0 && !jsonEqual(older.arguments, newer.arguments),
      "wording",
      "input is worded otherwise.",
    ),
    ...entryChanges(older, newer, catalog, ["arguments", "checkedInput"]),
  ];
}
