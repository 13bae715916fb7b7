import path from "node:path";
import url from "node:url";
import { fillLaunchList, fillLaunchMap } from "./launch-text.js";
import type { PoolParts, WorkerLaunch, WorkerSetup } from "./workers.js";
import type { WorkerEntry, WorkerModule } from "../contract/definition.js";

import { cacheRoot, unpack } from "./cache.js";
import { spawnStarted } from "./owned-process.js";
import { Pool } from "./pool.js";

export { spawnStarted };

/** Makes a pool, and starts its spares. */
export async function createPool(parts: PoolParts, { name, owner }: WorkerEntry, module: WorkerModule): Promise<Pool> {
  const config = parts.settings.configFor(owner);
  const home = await module.home();
  const needsCache = typeof home !== "string" || module.setup !== undefined;
  const cache = needsCache ? cacheRoot(parts.env) : "";
  const folder =
    typeof home === "string" ? path.resolve(url.fileURLToPath(module.projectUrl), home) : await unpack(cache, home);
  const setup = (await module.setup?.()) as WorkerSetup | undefined;
  const { launch, ...chosen } =
    (await setup?.(config, {
      folder,
      cacheFolder: path.join(cache, `worker-${name}`),
      spawn: (command, options) => spawnStarted(parts, command, options),
      warn: (message) => parts.log.write("warn", "worker.setup", { pool: name, message }),
    })) ?? {};

  const env = fillLaunchMap(module.env, config);
  const launchOne = async (): Promise<WorkerLaunch> => {
    const plan = launch ? await launch() : { command: fillLaunchList(module.command!, folder, config) };
    return "stream" in plan ? plan : { command: plan.command, env: { ...env, ...plan.env } };
  };
  if (!launch && !module.command) throw new Error(`The worker "${name}" has no command, and its setup gave no launch.`);
  const stated = Object.fromEntries(Object.entries(chosen).filter(([, value]) => value !== undefined));
  const pool = new Pool(parts, name, { ...module.rules, ...stated }, launchOne);
  parts.lifecycle.onClose(() => pool.close());
  pool.warm();
  return pool;
}
