import path from "node:path";
import type { Worker } from "toolwright/runtime";
import type { FsGetProjectInfoHandler } from "../../generated/types.js";

const getProjectInfo: FsGetProjectInfoHandler = async (_input, { workspace, groups, workers }) => {
  const root = await workspace.root();
  const cwd = process.cwd();
  const relative = await workspace.relative(cwd);
  return {
    project_root: root,
    cwd,
    project_root_source: (await workspace.findRoot())!.source,
    relative_cwd: path.isAbsolute(relative) ? null : relative,
    workers: groups.includes("lisp") ? await sizeOf(workers.lisp) : null,
  };
};
export default getProjectInfo;

/** A project that includes the files group alone has no such pool. */
async function sizeOf(pool: Worker | undefined): Promise<Record<string, number> | null> {
  const status = await pool?.status();
  if (!status || status.shared) return null;
  const bound = status.workers.filter((worker) => worker.session !== undefined).length;
  return { total: status.workers.length, bound, standby: status.workers.length - bound, max: status.max };
}
