import { result } from "toolwright/runtime";
import type { FsWriteFileHandler } from "../../generated/types.js";
import { isLispFile } from "../lisp/source/extensions.js";
import { advance } from "../shared/characters.js";

const writeFile: FsWriteFileHandler = async (input, { workspace, groups }) => {
  const { path: file, content } = input;
  const path = await workspace.relative(file);
  const wasLinked = ((await workspace.stat(file))?.nlink ?? 0) > 1;
  let warning: string | undefined;
  if (groups.includes("lisp") && isLispFile(file)) {
    const { writeLispFile } = await import("../lisp/source/overwrite.js");
    warning = await writeLispFile(workspace, file, content, input.allow_unparseable_overwrite);
  } else await workspace.writeFile(file, content);
  const characters = advance(content, 0, Infinity).count;
  return result({
    content: `Wrote ${path} (${characters} characters).${warning ? `\nWARNING: ${warning}` : ""}`,
    data: {
      success: true,
      path,
      bytes: characters,
      unparseable: warning ? true : undefined,
      hard_link_cut: wasLinked || undefined,
    },
  });
};
export default writeFile;
