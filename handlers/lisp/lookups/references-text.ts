import type { CodeFindReferencesOutput, LispReference } from "../../../generated/types.js";
import { counted, firstOf, joinLines, placeText } from "../wording.js";

const MOST_SITES = 10;

export function referencesText(found: CodeFindReferencesOutput): string {
  const { refs, tests } = found;
  const testNames = tests.map(
    ({ name, path, line, may_reach }) => `${name} (${placeText(path, line)}${may_reach ? ", through a macro" : ""})`,
  );
  return joinLines(
    found.resolved_symbol &&
      `${found.resolved_symbol} (${found.symbol_kind}): ${counted(found.count, "referring form")} in ${counted(found.file_count, "file")}`,
    ...refs.map(referenceText),
    found.truncated && `${refs.length} are shown. Pass limit: ${found.count} for all.`,
    tests.length > 0 && `Tests: ${testNames.join(", ")}`,
    ...found.unresolved.map(
      (each) =>
        `Unchecked: ${each.path} has the name ${counted(each.count, "time")}, but the package ${each.package} is not loaded. Load its system.` +
        (each.tests.length > 0 ? ` Tests there: ${firstOf(each.tests, 20)}` : ""),
    ),
    found.scan_skipped,
    ...found.notes,
  );
}

function referenceText(reference: LispReference): string {
  const { path, line, form_type, form_name, caller, via_macro, types, call_sites: sites, note } = reference;
  const form = form_type ? `${form_type} ${form_name}` : caller;
  return joinLines(
    `${path ? `${placeText(path, line)} ` : ""}${form} [${via_macro ? `via ${via_macro}` : types.join(", ")}]`,
    ...sites.slice(0, MOST_SITES).map((site) => {
      const shadow = site.shadowed_by ? ` (shadowed by ${site.shadowed_by})` : "";
      return `  ${site.line}:${site.column} ${site.kind}${shadow}: ${site.context}`;
    }),
    sites.length > MOST_SITES && `  and ${sites.length - MOST_SITES} more. lisp-read-file shows the form.`,
    note && `  ${note}`,
  );
}
