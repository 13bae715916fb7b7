import path from "node:path";
import type { ReadOnlyWorkspace } from "toolwright/runtime";

/** The text, and after it each file under a heading and in a code fence. */
export async function withAttachments(text: string, files: string[], workspace: ReadOnlyWorkspace): Promise<string> {
  const sections = files.map(async (file) => {
    const body = await workspace.readText(file);
    // Only a fence longer than every run of backticks in the file is sure to hold it.
    const fence = "`".repeat((body.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3));
    const language = path.extname(file).replace(/[^\w+-]/g, "");
    const ending = body === "" || body.endsWith("\n") ? "" : "\n";
    return `## File: ${await workspace.relative(file)}\n${fence}${language}\n${body}${ending}${fence}`;
  });
  return [text, ...(await Promise.all(sections))].filter(Boolean).join("\n\n");
}
