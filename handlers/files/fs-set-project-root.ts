import type { FsSetProjectRootHandler } from "../../generated/types.js";

const setProjectRoot: FsSetProjectRootHandler = async ({ path }, { workspace }) => {
  // A client whose own roots cannot be used must still be able to set one.
  const previous = await workspace.findRoot().catch(() => undefined);
  const root = await workspace.setRoot(path);
  return {
    info: {
      project_root: root,
      cwd: process.cwd(),
      previous_root: previous?.path ?? "(not set)",
      status: `Project root set to ${root}`,
    },
  };
};
export default setProjectRoot;
