import { result, ToolError } from "toolwright/runtime";
import type { FsReadFileHandler } from "../../generated/types.js";
import { type Page, pageWithin, readCharacters } from "./read-characters.js";

/** What a result holds beside its text and its path. */
const FRAME_BYTES = 180;

const readFile: FsReadFileHandler = async ({ path: file, offset, limit }, { workspace, signal, maxResult }) => {
  const path = await workspace.relative(file);
  const stats = await workspace.stat(file);
  if (!stats) throw new ToolError(`"${path}" does not exist.`, { code: "not-found" });
  if (stats.isDirectory())
    throw new ToolError(`"${path}" is a folder. Use fs-list-directory.`, { code: "is-a-folder" });
  if (!stats.isFile()) throw new ToolError(`"${path}" is not a regular file.`, { code: "not-a-file" });

  const read = await readCharacters(file, path, offset, Math.min(limit, maxResult ?? limit), signal).catch(
    (cause: NodeJS.ErrnoException) => {
      if (cause.code !== "EACCES" && cause.code !== "EPERM") throw cause;
      throw new ToolError(`"${path}" may not be read by the server's user.`, { code: "permission-denied", cause });
    },
  );
  const page =
    maxResult === undefined
      ? read
      : pageWithin(read, maxResult - FRAME_BYTES - Buffer.byteLength(JSON.stringify(path)));
  const note = page.length === 0 ? whyEmpty(page, offset) : undefined;
  const data = { text: page.text, path, offset, limit, note };
  if (!page.hasMore) return result({ content: note ? `[${note}]` : page.text, data });
  const next = offset + page.length;
  return result({
    content: `${page.text}\n[TRUNCATED: ${page.length} characters of a file of ${stats.size} bytes. Use offset=${next} to read more.]`,
    data: { ...data, truncated: true, next_offset: next, file_length: stats.size, read_length: page.length },
  });
};
export default readFile;

function whyEmpty({ hasMore, skipped }: Page, offset: number): string {
  if (hasMore) return "The limit is 0.";
  return skipped === 0
    ? "The file is empty."
    : `The offset ${offset} is at or past the end of the file, which has ${skipped} characters.`;
}
