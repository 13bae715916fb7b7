import path from "node:path";
import type { WorkerSetup } from "toolwright/runtime";
import type { Config } from "../../../generated/types.js";
import { pruneCompiledFiles } from "./cache.js";
import { confinedLaunch } from "./confined.js";
import { coreProvider } from "./core.js";
import { initHookOf } from "./init-hook.js";
import { isShared, readCount, readSizes } from "./settings.js";

/** A server that a worker starts must not run the hook, or attach, in its turn. */
const WITHHELD = ["SYSTEM", "EVAL", "PACKAGE", "ENTRY", "MAX_FAILURES", "MODE"]
  .map((name) => `MCP_WORKER_INIT_${name}`)
  .concat("MCP_LISP_ATTACH");

const setup: WorkerSetup<Config> = (config, context) => {
  const { warn } = context;
  const hook = initHookOf(config);
  if (config.lispInitSystem && !hook) warn("The init hook is off, because it needs the worker pool.");
  if (config.lispInitMode !== "singleton") warn("MCP_WORKER_INIT_MODE has only one value. Using singleton.");
  if (hook) hook.maxFailures = readCount("MCP_WORKER_INIT_MAX_FAILURES", config.lispInitMaxFailures, 1, 1, warn);

  const address = config.lispAttach;
  if (address !== undefined) {
    return {
      shared: true,
      spares: 0,
      max: 1,
      launch: async () => ({ stream: await (await import("./attach.js")).attach(address) }),
    };
  }

  const provideCore = coreProvider(config.sbcl, context);
  const compiledFiles = path.join(context.cacheFolder, "fasls");
  return {
    ...readSizes(config, warn),
    shared: isShared(config),
    // The application that the hook starts must not end because nobody has called for a while.
    idle: hook ? 0 : undefined,
    onStatus: (sent) => {
      const problem = sent.setup_error ?? sent.swank_error ?? sent.init_error;
      if (typeof problem === "string") warn(problem);
      hook?.noteStatus(sent);
    },
    excusesCrash: (details) => hook?.noteCrash(details) ?? false,
    launch: async (confined) => {
      const { program, core } = await provideCore();
      void pruneCompiledFiles(compiledFiles);
      const extra = confined && confinedLaunch(config, context.cacheFolder, core, confined.root);
      // A confined worker's compiled files go into its temporary folder, and end with it.
      const own = extra?.env ?? { TOOLWRIGHT_FASLS: compiledFiles };
      return {
        command: [program, "--core", core, "--noinform", "--disable-ldb", "--end-runtime-options"],
        env: { ...Object.fromEntries(WITHHELD.map((name) => [name, undefined])), ...own },
        sandbox: extra?.sandbox,
      };
    },
  };
};
export default setup;
