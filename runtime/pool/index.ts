import fs from "node:fs";
import path from "node:path";
import url from "node:url";
import { filesOf, fillLaunchList, fillLaunchMap, identityIn, scriptOf } from "./launch-text.js";
import type { PoolParts, Spawn, WorkerLaunch, WorkerSetup } from "./workers.js";
import type { WorkerEntry, WorkerModule } from "../contract/definition.js";

import { ToolError } from "../contract/errors.js";
import { cacheRoot, unpack } from "./cache.js";
import { spawnFor, spawnStarted } from "./owned-process.js";
import { type Launcher, Pool } from "./pool.js";

export { spawnFor };

/** Makes a pool, and starts its spares. */
export async function createPool(parts: PoolParts, entry: WorkerEntry, module: WorkerModule): Promise<Pool> {
  const { name, owner } = entry;
  const config = parts.settings.configFor(owner);
  const home = await module.home();
  const needsCache = typeof home !== "string" || module.setup !== undefined;
  const cache = needsCache ? cacheRoot(parts.env) : "";
  const folder =
    typeof home === "string" ? path.resolve(url.fileURLToPath(module.projectUrl), home) : await unpack(cache, home);
  const cacheFolder = path.join(cache, `worker-${name}`);
  const { sandbox } = parts;
  const policy = sandbox?.policyOfShared(entry.sandbox, module.usedBy);
  const spawn: Spawn = async (command, options) => {
    if (!policy) return spawnStarted(parts, command, options);
    await fs.promises.mkdir(cacheFolder, { recursive: true });
    const needs = { code: [folder], write: [cacheFolder] };
    const confinement = sandbox!.confineAhead(policy, { hasWorkspace: false }).needing(needs);
    return spawnStarted(parts, command, { ...options, confinement });
  };
  const setup = (await module.setup?.()) as WorkerSetup | undefined;
  const { launch, ...chosen } =
    (await setup?.(config, {
      folder,
      cacheFolder,
      spawn,
      warn: (message) => parts.log.write("warn", "worker.setup", { pool: name, message }),
    })) ?? {};

  const texts = [...(module.command ?? []), ...Object.values(module.env ?? {})];
  const launcher: Launcher = {
    identityOf: (principal) => identityIn(texts, { config, principal }),
    sandbox: policy && {
      ahead: sandbox!.confineAhead(policy, { hasWorkspace: true }),
      of: (call, isShared) => sandbox!.confine(policy, call, isShared),
    },
    async launch(principal, confined) {
      const values = { config, principal };
      const plan: WorkerLaunch = launch
        ? await launch(confined && { root: confined.root })
        : { command: fillLaunchList(module.command!, folder, values) };
      if ("stream" in plan) {
        if (!confined) return plan;
        plan.stream.destroy();
        const message = `The worker "${name}" is a process that this server did not start, so the sandbox cannot confine it.`;
        throw new ToolError(message, { code: "no-sandbox" });
      }
      const env = { ...fillLaunchMap(module.env, values), ...plan.env };
      if (!confined) return { command: plan.command, env, cwd: parts.cwd };
      const code = [folder, ...filesOf(module.command, folder), ...scriptOf(plan.command)];
      const { read, write } = plan.sandbox ?? { read: setup ? [cacheFolder] : [] };
      return { command: plan.command, env, confinement: confined.needing({ code, read, write, isLasting: true }) };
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
