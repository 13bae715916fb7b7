import { type Hint, jsonEqual, type SchemaObject } from "toolwright/internal/compiler";
import { branchesOf } from "../../model/subschemas.js";
import { behaviorChanges } from "./behavior.js";
import type { Catalog, ToolEntry } from "./catalog.js";
import { about, type Change, missingFrom, type Verdict, noted, when } from "./change.js";
import { boundChanges, entryChanges, offerChanges } from "./entries.js";
import { followRenames } from "./renamed-fields.js";
import { sandboxChanges } from "./sandbox.js";
import { guardChanges, receivedChanges, sentChanges } from "./schemas.js";

/** `annotations` only repeats the hints. */
const HANDLED =
  "inputSchema outputSchema guardedInput hints annotations aliases fieldAliases cli timeout opensSession outputFile maxResult task allowDash identity sandbox backend".split(
    " ",
  );

type Effect = [Verdict, consequence: string];
const LOST: Partial<Record<Hint, Effect>> = {
  "read-only": ["unsafe", "so it may now change things"],
  destructive: ["unsafe", "so nobody is asked before it runs"],
  idempotent: ["unsafe", "so a retry may do harm"],
  "open-world": ["unsafe", "so --deny open-world no longer removes it"],
  hidden: ["unsafe", "so models can now call it"],
  "long-running": ["breaking", "so a long call may be cut short"],
};
const GAINED: Partial<Record<Hint, Effect>> = {
  destructive: ["unsafe", "so it may now destroy things"],
  "open-world": ["unsafe", "so it now reaches outside"],
  hidden: ["breaking", "so MCP clients cannot call it"],
};

export function toolListChanges({ tools: olds, server }: Catalog, catalog: Catalog): Change[] {
  const callable = new Map<string, ToolEntry>();
  for (const tool of catalog.tools) for (const alias of tool.aliases ?? []) callable.set(alias, tool);
  for (const tool of catalog.tools) callable.set(tool.name, tool);
  const successors = new Set<ToolEntry | undefined>();
  const changes = olds.flatMap((older) => {
    const newer = callable.get(older.name);
    successors.add(newer);
    if (!newer)
      return about(
        `tool ${older.name}`,
        noted("breaking", 'it is gone. If it was renamed, list this name in "aliases".'),
      );
    const fields = followRenames(older, newer);
    const strayed = (older.aliases ?? []).filter((alias) => callable.get(alias) !== newer);
    const added = missingFrom([older.name, ...(older.aliases ?? [])], newer.aliases);
    return about(`tool ${older.name}`, [
      ...when(newer.name !== older.name, "compatible", `it is now ${newer.name}, and keeps this name as an alias.`),
      ...strayed.flatMap((alias) => noted("breaking", `the alias ${alias} no longer calls it.`)),
      ...added.flatMap((alias) => noted("compatible", `it now has the alias ${alias}.`)),
      ...fields.changes,
      ...((older.maxResult ?? newer.maxResult)
        ? boundChanges(older.maxResult ?? server.maxResult, newer.maxResult ?? catalog.server.maxResult)
        : []),
      ...toolChanges(fields.renamed, newer, catalog),
    ]);
  });
  const fresh = catalog.tools.filter((tool) => !successors.has(tool));
  return [...changes, ...fresh.flatMap(({ name }) => about(`tool ${name}`, noted("compatible", "it is new.")))];
}

function toolChanges(older: ToolEntry, newer: ToolEntry, catalog: Catalog): Change[] {
  const guarded = (tool: ToolEntry): SchemaObject => tool.guardedInput ?? tool.inputSchema;
  const startsWriting = newer.outputFile && !older.outputFile && newer.hints.includes("read-only");
  const changesSessions = older.opensSession !== newer.opensSession;
  return [
    ...sentChanges("input", older.inputSchema, newer.inputSchema),
    ...guardChanges("input", guarded(older), guarded(newer)),
    ...outputChanges(usualOutput(older), usualOutput(newer)),
    ...missingFrom(older.allowDash ?? [], newer.allowDash).flatMap((name) =>
      noted("unsafe", `"${name}" may now be an option of its program.`),
    ),
    ...missingFrom(newer.identity, older.identity).flatMap((name) =>
      noted("unsafe", `it is no longer bound to {${name}}, so a caller may reach what is another's.`),
    ),
    ...missingFrom(older.identity, newer.identity).flatMap((name) =>
      noted("breaking", `it now refuses a caller who has no {${name}}.`),
    ),
    ...behaviorChanges(older, newer),
    ...sandboxChanges(older.sandbox, newer.sandbox),
    ...hintChanges(older.hints, newer.hints),
    ...when(startsWriting, "unsafe", 'with "outputFile" it can write, and is no longer announced as read-only.'),
    ...when(changesSessions, "breaking", `it ${newer.opensSession ? "now opens" : "no longer opens"} a session.`),
    ...routeChanges(older.cli, newer.cli),
    ...timeoutChanges(older.timeout, newer.timeout),
    ...taskChanges(older.task, newer.task),
    ...entryChanges(older, newer, catalog, HANDLED),
  ];
}

function outputChanges(older: SchemaObject | undefined, newer: SchemaObject | undefined): Change[] {
  if (older && newer) return receivedChanges("output", older, newer);
  return [
    ...when(older, "breaking", "it no longer declares an output."),
    ...when(newer, "compatible", "it now declares an output."),
  ];
}

/** Without the form that only a call with `outputFile` gets. */
function usualOutput({ outputSchema, outputFile }: ToolEntry): SchemaObject | undefined {
  const [usual, saved] = branchesOf(outputSchema ?? {}, "anyOf");
  return outputFile && jsonEqual(saved, { required: ["outputFile"] })
    ? { ...outputSchema, anyOf: [usual] }
    : outputSchema;
}

function hintChanges(older: readonly Hint[], newer: readonly Hint[]): Change[] {
  const describe = (verb: string, hint: Hint, effect: Effect | undefined): Change[] =>
    noted(effect?.[0] ?? "compatible", `it is ${verb} ${hint}${effect ? `, ${effect[1]}` : ""}.`);
  const isImplied = (hint: Hint): boolean => hint === "idempotent" && newer.includes("read-only");
  return [
    ...missingFrom(newer, older).flatMap((hint) =>
      describe("no longer", hint, isImplied(hint) ? undefined : LOST[hint]),
    ),
    ...missingFrom(older, newer).flatMap((hint) => describe("now", hint, GAINED[hint])),
  ];
}

/** A field that gains a place at the end can still be given by its flag. */
function routeChanges(older: string | undefined, newer: string | undefined): Change[] {
  const isExtended =
    older !== undefined && newer?.startsWith(older) && /^( \{[^}]+\})+$/.test(newer.slice(older.length));
  return isExtended ? noted("compatible", `its route is now "${newer}".`) : offerChanges("route", older, newer);
}

function timeoutChanges(older: ToolEntry["timeout"], newer: ToolEntry["timeout"]): Change[] {
  const [was, is] = [older, newer].map((timeout) =>
    typeof timeout === "object" ? timeout : { field: undefined, otherwise: timeout },
  );
  const [before, after] = [was!.otherwise ?? Infinity, is!.otherwise ?? Infinity];
  const shown = (seconds: number): string => (seconds === Infinity ? "none" : `${seconds} s`);
  return [
    ...offerChanges("timeout argument", was!.field, is!.field),
    ...when(
      before !== after,
      after < before ? "breaking" : "compatible",
      `its timeout is ${shown(after)}, and was ${shown(before)}.`,
    ),
  ];
}

function taskChanges(older: ToolEntry["task"], newer: ToolEntry["task"]): Change[] {
  const startsRequiring = newer?.required && !older?.required;
  return [
    ...when(startsRequiring, "breaking", "it must now be called as a task."),
    ...when(older?.required && !newer?.required, "compatible", "it no longer has to be called as a task."),
    ...offerChanges("task start", older?.start, newer?.start),
  ];
}
