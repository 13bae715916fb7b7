// What the image says about a load, as load-system and run-tests both tell it.
import type { ReadOnlyWorkspace } from "toolwright/runtime";
import type { LispPlace, LispWarning } from "../../../generated/types.js";
import { counted, indent, joinLines, placeText } from "../wording.js";

export interface LoadOutcome {
  warnings: number;
  /** `template` is the format string of a message, which tells kinds of one class apart. */
  warning_records: (Omit<LispWarning, "kind"> & { template?: string })[];
  failure?: { message: string; cause: keyof typeof ADVICE; source?: LispPlace };
  compiler_output: string;
}

interface LoadReport {
  records: LispWarning[];
  details: string;
  /** Why the load failed, and what to try. */
  message: string | undefined;
}

const MOST_KINDS = 8;
const EXAMPLES = 3;

/** SBCL has no condition type for this. */
export const REDEFINED_STRUCTURE =
  /redefine\s+the\s+STRUCTURE-OBJECT\s+class|incompatibly\s+redefining|change\s+in\s+instance\s+length/i;

const ADVICE = {
  structure:
    "A structure in the image has other slots than its defstruct has now. The source may be fine. Call pool-kill-worker for a fresh image, and load again.",
  "package-variance":
    "A package in the image differs from its defpackage form now. Call pool-kill-worker for a fresh image, and load again.",
  "missing-dependency":
    "A dependency is not installed. Put it under the project root or where ASDF looks, or with Quicklisp evaluate (ql:quickload NAME).",
  "unknown-system":
    "Check the name, and that its .asd file is under the project root (fs-set-project-root) or where ASDF looks.",
  constant:
    "A constant got a value that is not EQL to its old one. If you changed it, call pool-kill-worker and load again. If it is a string or a list, define it with defparameter.",
  source: "Fix the source, and load again.",
};

/** `isFresh` says that the process had loaded nothing before, so that another image would not help. */
export async function reportLoad(
  outcome: LoadOutcome,
  workspace: ReadOnlyWorkspace,
  isFresh = false,
): Promise<LoadReport> {
  const kinds = new Map<string, number>();
  const records: LispWarning[] = [];
  for (const { template, file, ...record } of outcome.warning_records) {
    const key = `${record.class} ${template}`;
    kinds.set(key, kinds.get(key) ?? kinds.size + 1);
    records.push({ ...record, kind: kinds.get(key)!, file: file && (await workspace.relative(file)) });
  }
  const details = detailsOf(records, outcome.warnings);
  const { failure } = outcome;
  if (!failure) return { records, details, message: undefined };

  const culprit = records.find((record) => record.fails_compile && record.file);
  const place = failure.source
    ? placeText(await workspace.relative(failure.source.file), failure.source.line)
    : culprit && placeText(culprit.file!, culprit.line);
  const isStructure = [failure, ...records].some(({ message }) => REDEFINED_STRUCTURE.test(message));
  const found = isStructure ? "structure" : failure.cause;
  const cause = isFresh && (found === "structure" || found === "package-variance") ? "source" : found;
  const advice = cause === "source" && place ? `Fix ${place}, and load again.` : ADVICE[cause];
  return { records, details, message: `${failure.message}\n${advice}` };
}

/** The project's full warnings are given whole, and the rest by kind. */
function detailsOf(records: LispWarning[], total: number): string {
  const isUrgent = (record: LispWarning): boolean => record.severity === "warning" && record.in_project === true;
  const rest = records.filter((record) => !isUrgent(record));
  const groups = [...new Set(rest.map((record) => record.kind))]
    .map((kind) => rest.filter((record) => record.kind === kind))
    .toSorted((a, b) => rank(a[0]!) - rank(b[0]!))
    .slice(0, MOST_KINDS);
  const unshown = total - (records.length - rest.length) - groups.flat().length;
  return joinLines(
    ...records.filter(isUrgent).map((record) => `WARNING${where(record)}\n${indent(record.message)}`),
    ...groups.map((group) =>
      joinLines(
        `${counted(group.length, group[0]!.severity)} of class ${group[0]!.class}${group.length > EXAMPLES ? ", such as" : ""}:`,
        ...group.slice(0, EXAMPLES).map((record) => indent(`${oneLine(record.message)}${where(record)}`)),
      ),
    ),
    unshown > 0 && `...(${counted(unshown, "more warning")}; fix these, and load with clear_fasls to see the rest)`,
  );
}

function rank({ severity, in_project }: LispWarning): number {
  return (severity === "warning" ? 0 : 2) + (in_project ? 0 : 1);
}

function where({ file, line, form }: LispWarning): string {
  return `${file ? ` at ${placeText(file, line)}` : ""}${form ? ` in ${form}` : ""}`;
}

function oneLine(message: string): string {
  const flat = message.replaceAll(/\s+/g, " ");
  return flat.length > 200 ? `${flat.slice(0, 200)}...` : flat;
}
