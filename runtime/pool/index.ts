import path from "node:path";
import url from "node:url";
import { fillLaunchList, fillLaunchMap, identityIn } from "./launch-text.js";
import type { PoolParts, WorkerSetup } from "./workers.js";
import type { WorkerEntry, WorkerModule } from "../contract/definition.js";

import { cacheRoot, unpack } from "./cache.js";
import { spawnStarted } from "./owned-process.js";
import { type Launcher, Pool } from "./pool.js";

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

  const texts = [...(module.command ?? []), ...Object.values(module.env ?? {})];
  const launcher: Launcher = {
    identityOf: (principal) => identityIn(texts, { config, principal }),
    async launch(principal) {
      const values = { config, principal };
      const plan = launch ? await launch() : { command: fillLaunchList(module.command!, folder, values) };
      return "stream" in plan
        ? plan
        : { command: plan.command, env: { ...fillLaunchMap(module.env, values), ...plan.env } };
    },
  };
  if (identityIn(texts) && (chosen.shared || chosen.spares))
    throw new Error(
      `The worker "${name}" is started for one caller, so its setup can neither share it nor ask for spares.`,
    );
  if (!launch && !module.command) throw new Error(`The worker "${name}" has no command, and its setup gave no launch.`);
  const stated = Object.fromEntries(Object.entries(chosen).filter(([, value]) => value !== undefined));
  const pool = new Pool(parts, name, { ...module.rules, ...stated }, launcher);
  parts.lifecycle.onClose(() => pool.close());
  pool.warm();
  return pool;
}
