import { result } from "toolwright/runtime";
import type { CodeFindReferencesHandler, CodeFindReferencesOutput } from "../../generated/types.js";
import { askImage } from "./live/image.js";
import { type LispFile, LispFiles } from "./lookups/files.js";
import { mergeReferences, testOf, type Xref } from "./lookups/references.js";
import { referencesText } from "./lookups/references-text.js";
import { filesMentioning, findOccurrences, followMacros, type Occurrence, readProject } from "./lookups/scan.js";
import { type Lookup, whyNotFound } from "./lookups/symbols.js";
import { describeTrouble } from "./source/trouble.js";

const NO_ROOT = "No source was scanned, since there is no project root. Call fs-set-project-root.";

const codeFindReferences: CodeFindReferencesHandler = async (input, ctx) => {
  const { symbol, project_only, limit } = input;
  const root = (await ctx.workspace.findRoot())?.path;
  const request = { ...input, project_only: project_only && root !== undefined };
  const {
    xrefs: recorded,
    namesakes,
    ...lookup
  } = await askImage<Lookup & { xrefs: Xref[] }>(ctx, "references", request);
  const opener = new LispFiles(ctx.workspace);
  const project = root === undefined ? undefined : await readProject(ctx, root, opener);
  const files = project?.files ?? [];

  const names = [lookup.lookup_name];
  const occurrences = await findOccurrences(ctx, files, names);
  const uses = occurrences.filter(({ key }) => key !== null && key === lookup.resolved_symbol);
  const followed = await followMacros(ctx, files, uses);
  const xrefs = recorded.filter(
    ({ definition: { path } }) => !project_only || !project || path === null || project.paths.has(path),
  );
  const evidence = { uses, macroCalls: followed.calls, xrefs, isMacro: lookup.symbol_kind === "macro" };
  const refs = await mergeReferences(evidence, opener, ctx.workspace);

  const data: CodeFindReferencesOutput = {
    symbol,
    ...lookup,
    refs: refs.slice(0, limit),
    count: refs.length,
    file_count: new Set(refs.flatMap(({ path }) => path ?? [])).size,
    limit,
    truncated: refs.length > limit,
    tests: refs.flatMap(({ test, path, line, origin }) =>
      test ? { name: test.name, path: path!, line: line!, may_reach: origin === "macro" || undefined } : [],
    ),
    via_macros: followed.macros,
    unresolved: unresolvedFiles(occurrences),
    notes: [
      ...whyNotFound(lookup, namesakes),
      ...(project?.notes ?? []),
      ...filesMentioning(files, names).flatMap(doubtsAbout),
      ...followed.notes,
    ],
    xref_count: xrefs.length,
    files_scanned: files.length,
    name_matches: occurrences.length,
    scan_skipped: project ? null : NO_ROOT,
    project_only,
  };
  return result({ content: referencesText(data), data });
};
export default codeFindReferences;

function unresolvedFiles(occurrences: readonly Occurrence[]): CodeFindReferencesOutput["unresolved"] {
  const entries = new Map<string, CodeFindReferencesOutput["unresolved"][number]>();
  for (const { file, missing_package, definition } of occurrences) {
    if (missing_package === undefined) continue;
    const { path } = file.source.origin;
    const key = `${path}\0${missing_package}`;
    const entry = entries.get(key) ?? { path, package: missing_package, count: 0, tests: [] };
    entries.set(key, entry);
    entry.count++;
    const test = testOf(definition)?.name;
    if (test && !entry.tests.includes(test)) entry.tests.push(test);
  }
  return [...entries.values()];
}

function doubtsAbout({ source }: LispFile): string[] {
  if (source.tree.problems.length > 0) return [`${describeTrouble(source)} Its references may be wrong.`];
  if (!source.hasCustomSyntax) return [];
  return [`${source.origin.path} changes the readtable. It was scanned as standard syntax.`];
}
