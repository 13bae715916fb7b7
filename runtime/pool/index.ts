import path from "node:path";
import url from "node:url";
import { fillLaunchList, fillLaunchMap } from "./launch-text.js";
import type { WorkerLaunch, WorkerSetup } from "./workers.js";
import type { WorkerEntry, WorkerModule } from "../contract/definition.js";
import type { Engine } from "../core/engine.js";
import { cacheRoot, unpack } from "./cache.js";
import { spawnStarted } from "./owned-process.js";
import { Pool } from "./pool.js";

export { spawnStarted };

/** Makes a pool, and starts its spares. */
export async function createPool(engine: Engine, { name, owner }: WorkerEntry, module: WorkerModule): Promise<Pool> {
  const config = engine.configFor(owner);
  const home = await module.home();
  const needsCache = typeof home !== "string" || module.setup !== undefined;
  const cache = needsCache ? cacheRoot(engine) : "";
  const folder =
    typeof home === "string" ? path.resolve(url.fileURLToPath(module.projectUrl), home) : await unpack(cache, home);
  const setup = (await module.setup?.()) as WorkerSetup | undefined;
  const { launch, ...chosen } =
    (await setup?.(config, {
      folder,
      cacheFolder: path.join(cache, `worker-${name}`),
      spawn: (command, options) => spawnStarted(engine, command, options),
      warn: (message) => engine.log.write("warn", "worker.setup", { pool: name, message }),
    })) ?? {};

  const env = fillLaunchMap(module.env, config);
  const launchOne = async (): Promise<WorkerLaunch> => {
    const plan = launch ? await launch() : { command: fillLaunchList(module.command!, folder, config) };
    return "stream" in plan ? plan : { command: plan.command, env: { ...env, ...plan.env } };
  };
  if (!launch && !module.command) throw new Error(`The worker "${name}" has no command, and its setup gave no launch.`);
  const stated = Object.fromEntries(Object.entries(chosen).filter(([, value]) => value !== undefined));
  const pool = new Pool(engine, name, { ...module.rules, ...stated }, launchOne);
  engine.closers.push(() => pool.close());
  pool.warm();
  return pool;
}
