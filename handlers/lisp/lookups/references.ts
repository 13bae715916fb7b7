// Merges what the compiler recorded with what the source shows, into one reference for each form.
import type { ReadOnlyWorkspace } from "toolwright/runtime";
import type { LispReference } from "../../../generated/types.js";
import type { Definition as Recorded } from "../live/definition.js";
import { type Definition, fullName } from "../source/definitions.js";
import { clip } from "../source/text.js";
import type { LispFile, LispFiles } from "./files.js";
import type { Occurrence } from "./scan.js";

export interface Xref {
  type: string;
  caller: string;
  caller_symbol?: string;
  caller_name?: string;
  definition: Recorded;
}

interface Evidence {
  file?: LispFile;
  definition?: Definition;
  uses: Occurrence[];
  macroCalls: Occurrence[];
  xrefs: Xref[];
}

const FRAMEWORKS = new Map([
  ["deftest", "rove"],
  ["test", "fiveam"],
  ["def-test", "fiveam"],
  ["define-test", "parachute"],
]);

export function testOf(definition: Definition | undefined): LispReference["test"] {
  const framework = definition && FRAMEWORKS.get(definition.type);
  return framework ? { name: definition.name, framework } : undefined;
}

export async function mergeReferences(
  { uses, macroCalls, xrefs, isMacro }: Omit<Evidence, "file" | "definition"> & { isMacro: boolean },
  opener: LispFiles,
  workspace: ReadOnlyWorkspace,
): Promise<LispReference[]> {
  const byForm = new Map<unknown, Evidence>();
  const evidenceFor = (key: unknown, file?: LispFile, definition?: Definition): Evidence => {
    if (!byForm.has(key)) byForm.set(key, { file, definition, uses: [], macroCalls: [], xrefs: [] });
    return byForm.get(key)!;
  };
  const around = ({ definition, node, file }: Occurrence): Evidence =>
    evidenceFor(definition ?? node, file, definition);
  for (const use of uses) around(use).uses.push(use);
  for (const call of macroCalls) around(call).macroCalls.push(call);
  const testNames = new Set(
    [...byForm.values()].flatMap(({ definition }) => (testOf(definition) ? definition!.keys : [])),
  );
  for (const xref of xrefs) {
    const { path, line } = xref.definition;
    // FiveAM compiles a test into functions of no file, which would repeat what the source shows.
    const test = path ? undefined : /^%(?:INNER-)?TEST-(.+)/.exec(xref.caller_name ?? "")?.[1];
    if (test && testNames.has(test)) continue;
    const file = path ? await opener.open(path) : undefined;
    const candidates = file ? formsFor(xref, file) : [];
    const definition = candidates.find((each) => byForm.has(each)) ?? candidates[0];
    evidenceFor(definition ?? `${path}:${line}:${xref.caller_symbol}`, file, definition).xrefs.push(xref);
  }
  const references = await Promise.all([...byForm.values()].map((each) => describe(each, isMacro, workspace)));
  return references.toSorted(byPlace);
}

/** In a file that has changed, the recorded line means nothing, and only the caller's name can lead to its form. */
function formsFor({ caller_name = "", definition: { line, stale } }: Xref, file: LispFile): Definition[] {
  const name = caller_name.toUpperCase();
  const isCaller = ({ keys }: Definition): boolean => keys.includes(name) || keys.includes(`(SETF ${name})`);
  if (stale) return file.definitions.filter((each) => !each.isInactive && isCaller(each));
  const there = file.definitionsOn(line);
  return there.some(isCaller) ? there.filter(isCaller) : there.filter(({ wrapper }) => !wrapper);
}

async function describe(evidence: Evidence, isMacro: boolean, workspace: ReadOnlyWorkspace): Promise<LispReference> {
  const { file, definition, uses, macroCalls, xrefs } = evidence;
  const [xref] = xrefs;
  const isViaMacro = macroCalls.length > 0 && uses.every(({ shadowedBy }) => shadowedBy);
  const sites = isViaMacro ? macroCalls.map((call) => siteOf(call, true)) : uses.map((use) => siteOf(use, isMacro));
  const kinds = [...sites.map(({ kind }) => kind), ...xrefs.map(({ type }) => type)];
  const types = isViaMacro ? ["via-macro"] : [...new Set(kinds)];
  const absolute = file?.source.origin.file ?? xref!.definition.path;
  const address = definition && file!.addressOf(definition);
  const stale = xrefs.some((each) => each.definition.stale);
  const fromImage = uses.length > 0 ? "xref+source" : "xref";
  return {
    path: absolute && (await workspace.relative(absolute)),
    abs_path: absolute,
    line: definition ? file!.lineOf(definition) : (sites[0]?.line ?? xref!.definition.line),
    type: types.includes("call") ? "call" : types[0]!,
    types,
    caller: definition ? fullName(definition) : (xref?.caller ?? "top level"),
    caller_symbol: xref?.caller_symbol ?? null,
    form_type: address?.form_type ?? null,
    form_name: address?.form_name ?? null,
    origin: isViaMacro ? "macro" : xref ? fromImage : "source",
    via_macro: isViaMacro ? macroCalls[0]!.key! : undefined,
    test: isViaMacro || xref || uses.some(({ shadowedBy }) => !shadowedBy) ? testOf(definition) : undefined,
    stale,
    note: noteOn(evidence, stale, isViaMacro),
    call_sites: sites,
  };
}

function noteOn({ file, uses, xrefs }: Evidence, stale: boolean, isViaMacro: boolean): string | null {
  if (stale) return "The file has changed since it was loaded. Call load-system.";
  if (isViaMacro) return "A possible caller: the macro's template has the symbol.";
  if (uses.length > 0) return null;
  if (!xrefs[0]!.definition.path) return "It was defined from no file.";
  return file
    ? "Known from compiled code only. A macro or an inlined function may put it there."
    : "Its file cannot be read.";
}

function siteOf({ file, node, kind, shadowedBy }: Occurrence, isMacro: boolean): LispReference["call_sites"][number] {
  const { text, lines } = file.source;
  const { line, column } = lines.positionAt(node.start);
  const start = Math.max(text.lastIndexOf("\n", node.start) + 1, node.start - 80);
  const context = text.slice(start, node.end + 200).split("\n")[0]!;
  return {
    line,
    column,
    kind: kind === "call" && isMacro && !shadowedBy ? "macro" : kind,
    context: clip(context.trim(), 160),
    shadowed_by: shadowedBy ?? null,
  };
}

/** Definitions with no file come last. */
function byPlace(a: LispReference, b: LispReference): number {
  if (a.path === b.path) return (a.line ?? 0) - (b.line ?? 0);
  return b.path === null || (a.path !== null && a.path < b.path) ? -1 : 1;
}
