import { beforeAll } from "vitest";
import { build, copyOf } from "../../support/project.js";

/** The options of `startChat` for the server in ../project. */
export function useProbe() {
  const options = { server: "probe", env: { PROBE_KEY: "a long secret", PROBE_REGION: "north" } };
  beforeAll(async () => void (options.file = (await build(copyOf("test/hosts/project"))).server));
  return options;
}
