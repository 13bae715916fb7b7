import path from "node:path";
import type { WorkerSetup } from "toolwright/runtime";
import type { Config, Note } from "../generated/types.js";

export default function setup({ owner }: Config) {
  return { notes: [] as Note[], close: () => void (process.env.DESK_CLOSED = owner) };
}

export const adderSetup: WorkerSetup<Config> = (_config, { folder }) => ({
  spares: 0,
  max: 2,
  idle: 60,
  shared: false,
  launch: () => ({ command: [process.execPath, path.join(folder, "adder.mjs")] }),
  onStatus() {},
  excusesCrash: (details) => details.excused === true,
});
