import type { ReadOnlyWorkspace } from "toolwright/runtime";
import { joinLines, placeText } from "../wording.js";

/** Where the image says that something was defined. */
export interface Definition {
  kind: string;
  detail?: string;
  path: string | null;
  line: number | null;
  stale?: boolean;
  missing?: boolean;
}

interface Place {
  path: string | null;
  line: number | null;
  stale?: boolean;
  note?: string;
}

export async function placeOf(definition: Definition | undefined, workspace: ReadOnlyWorkspace): Promise<Place> {
  if (!definition?.path) return { path: null, line: null, note: "The image knows no source file for it." };
  const { line, stale, missing } = definition;
  const path = await workspace.relative(definition.path);
  if (missing) return { path, line, note: "That file is not on disk." };
  if (!stale) return { path, line };
  return {
    path,
    line,
    stale,
    note: "The file has changed since it was loaded, so the line may be off. Call load-system.",
  };
}

export function placeLines({ path, line, note }: Place): string {
  return joinLines(path && `Defined at ${placeText(path, line)}`, note);
}
