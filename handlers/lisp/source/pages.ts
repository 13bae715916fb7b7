// Any text file, by lines.
import { counted, joinLines } from "../wording.js";
import type { Matcher } from "./matcher.js";
import type { View } from "./outline.js";
import type { Source } from "./source-file.js";

const CONTEXT_LINES = 5;

export interface Paging {
  offset: number;
  limit: number;
}

export function page({ text, lines }: Source, { offset, limit }: Paging): View {
  const total = lines.count;
  const last = Math.min(total, offset + limit);
  const meta = { total_lines: total, truncated: last < total };
  if (total === 0) return { text: "[The file is empty.]", meta };
  if (offset >= total)
    return { text: `[The offset ${offset} is past the end of the file, which has ${counted(total, "line")}.]`, meta };
  const footer =
    last < total ? `[Showing lines ${offset + 1}-${last} of ${total}. Use offset=${last} to read more.]` : "";
  return { text: text.slice(lines.startOf(offset + 1), lines.startOf(last + 1)) + footer, meta };
}

/** The lines around each match, numbered. */
export async function matchingLines(
  { lines }: Source,
  pattern: RegExp,
  { offset, limit }: Paging,
  matcher: Matcher,
): Promise<View> {
  const all = Array.from({ length: lines.count }, (_, index) => lines.textOf(index + 1));
  const shown = new Set<number>();
  for (const hit of await matcher.matching(pattern, all)) {
    if (shown.size > limit) break;
    const last = Math.min(all.length - 1, hit + CONTEXT_LINES);
    for (let index = Math.max(offset, hit - CONTEXT_LINES); index <= last && shown.size <= limit; index++)
      shown.add(index);
  }
  const indexes = [...shown];
  const next = indexes[limit];
  const rows = indexes
    .slice(0, limit)
    .map((index, at) => `${at > 0 && !shown.has(index - 1) ? "...\n" : ""}${index + 1}: ${all[index]}`);
  const text = joinLines(
    rows.join("\n") || "NOTE: No line matches content_pattern.",
    next !== undefined && `[More lines match. Use offset=${next} to read more.]`,
  );
  return { text, meta: { total_lines: all.length, truncated: next !== undefined } };
}
