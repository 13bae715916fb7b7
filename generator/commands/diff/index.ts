// `toolwright diff`.
import { printable } from "../report.js";
import { catalogOf } from "../../emit/catalog.js";
import type { Model } from "../../model/model.js";
import { lacksBehavior } from "./behavior.js";
import type { Catalog, Entry, Named } from "./catalog.js";
import { about, type Change, VERDICTS, noted } from "./change.js";
import { promptChanges, resourceChanges } from "./entries.js";
import { groupChanges, newDemand, serverChanges, settingChanges } from "./operation.js";
import { toolListChanges } from "./tools.js";

export { readEarlier } from "./catalog.js";

export function changesBetween(before: Catalog, after: Catalog): Change[] {
  const uriOf = ({ uri, uriTemplate }: Entry): string => String(uri ?? uriTemplate);
  const changes = [
    ...about("server", serverChanges(before, after)),
    ...listChanges("group", before.groups, after.groups, (older, newer) => groupChanges(older, newer, before, after)),
    ...listChanges(
      "setting",
      before.settings,
      after.settings,
      (older, newer) => settingChanges(older, newer, before, after),
      {
        ofNew: (newer) => newDemand(undefined, newer, before, after),
      },
    ),
    ...toolListChanges(before, after),
    ...listChanges(
      "resource",
      before.resources,
      after.resources,
      (older, newer) => resourceChanges(older, newer, after),
      { keyOf: uriOf },
    ),
    ...listChanges("prompt", before.prompts, after.prompts, (older, newer) => promptChanges(older, newer, after)),
  ];
  return [...new Map(changes.map((change) => [change.text, change])).values()];
}

function listChanges<T extends Named>(
  noun: string,
  olds: readonly T[],
  news: readonly T[],
  compare: (older: T, newer: T) => Change[],
  { keyOf = ({ name }) => name, ofNew }: { keyOf?: (entry: T) => string; ofNew?: (newer: T) => Change[] } = {},
): Change[] {
  const [before, after] = [olds, news].map((list) => new Map(list.map((entry) => [keyOf(entry), entry])));
  return [...new Set([...before!.keys(), ...after!.keys()])].flatMap((key) => {
    const [older, newer] = [before!.get(key), after!.get(key)];
    if (!newer) return about(`${noun} ${key}`, noted("breaking", "it is gone."));
    const changes = older ? compare(older, newer) : (ofNew?.(newer) ?? []);
    return about(`${noun} ${key}`, older || changes.length > 0 ? changes : noted("compatible", "it is new."));
  });
}

export function compareWith(earlier: Catalog, model: Model): { lines: string[]; isSafe: boolean } {
  // As a file would hold it, with no undefined members.
  const current = JSON.parse(JSON.stringify(catalogOf(model))) as Catalog;
  const changes = changesBetween(earlier, current);
  const lines = Object.entries(VERDICTS).flatMap(([verdict, heading]) => {
    const found = changes.filter((change) => change.verdict === verdict);
    return found.length > 0
      ? [`${heading} (${found.length}):`, ...found.map(({ text }) => printable(`  ${text}`))]
      : [];
  });
  const isSafe = changes.every(({ verdict }) => verdict !== "breaking" && verdict !== "unsafe");
  if (lines.length === 0) lines.push("Nothing has changed.");
  if (lacksBehavior(earlier, current))
    lines.push("The earlier catalog does not record backends, so they were not compared.");
  return { lines, isSafe };
}
