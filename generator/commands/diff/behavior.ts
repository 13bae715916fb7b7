// What a tool does, in the words of its backend.
import { getOwn } from "toolwright/internal/compiler";
import type { Parts } from "../../model/backends/behavior.js";
import type { Catalog, ToolEntry } from "./catalog.js";
import { type Change, noted } from "./change.js";

type Difference = [part: string, was?: string, is?: string];

const ARGUMENT = /(?<=\{\+?)[\w-]+(?=\})/g;

export function behaviorChanges({ backend: older }: ToolEntry, tool: ToolEntry): Change[] {
  const { backend: newer, hints, fieldAliases } = tool;
  if (!older || !newer) return [];
  const renames = new Map(Object.entries(fieldAliases ?? {}));
  const isChange = ([, was, is]: Difference): boolean =>
    was?.replace(ARGUMENT, (name) => renames.get(name) ?? name) !== is;
  const promise = hints.find((hint) => hint === "read-only" || hint === "additive");
  const retargeted = (change: string): Change[] =>
    promise
      ? noted("unsafe", `${change}, so it may no longer be ${promise}.`)
      : noted("breaking", `${change}, which cannot be shown to be compatible.`);
  if (older.kind !== newer.kind) return retargeted(describe("backend", older.kind, newer.kind));
  const adjusted = (change: string): Change[] => noted("behavior", `${change}.`);
  return [
    ...differences(older.target, newer.target)
      .filter(isChange)
      .flatMap(([part, was, is]) =>
        (was?.replace(ARGUMENT, "") === is?.replace(ARGUMENT, "") ? adjusted : retargeted)(describe(part, was, is)),
      ),
    ...differences(older.details, newer.details)
      .filter(isChange)
      .flatMap((each) => adjusted(describe(...each))),
  ];
}

/** Whether a catalog is too old to say what some tools did. */
export function lacksBehavior(before: Catalog, after: Catalog): boolean {
  return before.tools.some(({ backend }) => !backend) && after.tools.some(({ backend }) => backend?.target);
}

function differences(older: Parts = {}, newer: Parts = {}): Difference[] {
  const textIn = (parts: Parts, part: string): string | undefined => {
    const text = getOwn(parts, part);
    return typeof text === "string" ? text : undefined;
  };
  return Object.keys({ ...older, ...newer })
    .map((part): Difference => [part, textIn(older, part), textIn(newer, part)])
    .filter(([, was, is]) => was !== is);
}

/** A digest starts with "#", and tells a reader nothing. */
function describe(part: string, was?: string, is?: string): string {
  if (was === undefined) return `it now has the ${part}${is!.startsWith("#") ? "" : ` "${is}"`}`;
  if (is === undefined) return `it no longer has the ${part}`;
  return is.startsWith("#") ? `its ${part} changed` : `its ${part} was "${was}", and is now "${is}"`;
}
