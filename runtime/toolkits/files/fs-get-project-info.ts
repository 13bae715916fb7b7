import path from "node:path";
import type { FsGetProjectInfoHandler } from "../../../generated/types.js";

const getProjectInfo: FsGetProjectInfoHandler = async (_input, { workspace }) => {
  const root = await workspace.root();
  const cwd = process.cwd();
  const relative = await workspace.relative(cwd);
  return {
    project_root: root,
    cwd,
    project_root_source: (await workspace.findRoot())!.source,
    relative_cwd: path.isAbsolute(relative) ? null : relative,
    workers: null,
  };
};
export default getProjectInfo;
