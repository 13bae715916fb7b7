import { result } from "toolwright/runtime";
import type { FsListDirectoryHandler } from "../../generated/types.js";

const COMPILED_LISP = /\.(fasl|ufasl|x86f|cfasl)$/i;

const listDirectory: FsListDirectoryHandler = async ({ path: folder, show_hidden }, { workspace }) => {
  const all = await workspace.list(folder);
  const entries = all.filter(
    ({ name, type }) => (show_hidden || !name.startsWith(".")) && !(type === "file" && COMPILED_LISP.test(name)),
  );
  const path = await workspace.relative(folder);
  const lines = entries.map(({ name, type }) => `${type === "directory" ? "[dir]" : "[file]"} ${name}`);
  return result({
    content: lines.join("\n") || `${path} has no entries to show.`,
    data: { entries, path, show_hidden },
  });
};
export default listDirectory;
