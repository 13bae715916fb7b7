import type { LispErrorContext, LispFrame } from "../../../generated/types.js";
import { counted, indent, joinLines, placeText } from "../wording.js";
import { partsText } from "./inspection-text.js";

const MOST_ENTRIES = 5;
const MOST_LOCALS = 10;
const MOST_PREVIEW_LINES = 20;
const LEAST_REPEATS_FOLDED = 3;

export function errorText({ condition_type, message, restarts, frames, frames_total }: LispErrorContext): string {
  const entries = fold(frames).slice(0, MOST_ENTRIES);
  const unshown = frames_total - entries.flat().length;
  return joinLines(
    `[${condition_type}] ${message}`,
    restarts.length > 0 && "Restarts:",
    ...restarts.map(({ name, description }) => indent(`${name}: ${description}`)),
    frames.length > 0 && "Backtrace:",
    ...entries.map((run) => indent(runText(run))),
    unshown > 0 && `  ...(${counted(unshown, "more frame")}, down to ${frames.at(-1)?.function})`,
  );
}

/** Groups neighbours that say little apart: the calls of a recursion, and SBCL's own. */
function fold(frames: LispFrame[]): LispFrame[][] {
  const runs: LispFrame[][] = [];
  for (const frame of frames) {
    const last = runs.at(-1)?.at(-1);
    const isAlike = frame.implementation ? last?.implementation : last?.function === frame.function;
    if (isAlike && last?.index === frame.index - 1) runs.at(-1)!.push(frame);
    else runs.push([frame]);
  }
  return runs.flatMap((run) =>
    run[0]!.implementation || run.length >= LEAST_REPEATS_FOLDED ? [run] : run.map((frame) => [frame]),
  );
}

function runText(run: LispFrame[]): string {
  const [first, last] = [run[0]!, run.at(-1)!];
  if (run.length > 1 && first.implementation)
    return `${first.index}-${last.index}: ${first.function} to ${last.function} (${run.length} frames of SBCL)`;
  const number = run.length > 1 ? `${first.index}-${last.index}` : first.index;
  const place =
    first.source_file && !first.implementation ? ` at ${placeText(first.source_file, first.source_line)}` : "";
  const unshown = first.locals.length - MOST_LOCALS;
  return joinLines(
    `${number}: ${first.function}${place}${run.length > 1 ? ` (${run.length} calls; the innermost has)` : ""}`,
    ...first.locals.slice(0, MOST_LOCALS).map((local) => indent(localText(local), "    ")),
    unshown > 0 && `    ...(${counted(unshown, "more local")})`,
  );
}

function localText({ name, value, object_id, preview }: LispFrame["locals"][number]): string {
  const rows = preview ? partsText(preview).split("\n") : [];
  return joinLines(
    `${name} = ${value}${object_id ? ` [object-id: ${object_id}]` : ""}`,
    ...rows.slice(0, MOST_PREVIEW_LINES).map((row) => indent(row)),
    rows.length > MOST_PREVIEW_LINES && "  ...(truncated; use inspect-object)",
  );
}
