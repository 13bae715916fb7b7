import { result } from "toolwright/runtime";
import type { FsWriteFileHandler } from "../../../generated/types.js";
import { advance } from "./read-characters.js";

const writeFile: FsWriteFileHandler = async ({ path: file, content }, { workspace }) => {
  await workspace.writeFile(file, content);
  const path = await workspace.relative(file);
  const characters = advance(content, 0, Infinity).count;
  return result({
    content: `Wrote ${path} (${characters} characters).`,
    data: { success: true, path, bytes: characters },
  });
};
export default writeFile;
