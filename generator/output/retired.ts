import { notice, type OutputFile } from "../shared/files.js";
import { readIfPresent } from "./plan.js";

export const RETIRED_LIST = "dist/retired.json";

/** A server that started before this build still loads its own chunks, for as long as a host's session may last. */
const KEPT_MS = 24 * 60 * 60_000;

/** Splits the chunks that no build uses any more into those to delete now and a list of those to keep. */
export function retireChunks(
  projectDir: string,
  unused: readonly string[],
  keepsNone: boolean,
): { expired: string[]; list: OutputFile } {
  let earlier: Record<string, number> = {};
  try {
    earlier = (JSON.parse(readIfPresent(projectDir, RETIRED_LIST) ?? "{}") as { since?: typeof earlier }).since ?? {};
  } catch {
    // A damaged list only means that the chunks are kept for another day.
  }
  const now = Date.now();
  const isExpired = (file: string): boolean => keepsNone || now - (earlier[file] ?? now) > KEPT_MS;
  const since = Object.fromEntries(
    unused.filter((file) => !isExpired(file)).map((file) => [file, earlier[file] ?? now]),
  );
  return {
    expired: unused.filter(isExpired),
    list: { path: RETIRED_LIST, text: `${JSON.stringify({ $comment: notice(), since })}\n` },
  };
}
