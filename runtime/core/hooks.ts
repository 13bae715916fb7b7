import type { Hook } from "../contract/definition.js";
import { lazy } from "../contract/lazy.js";
import type { Core } from "./core.js";

export type HookParts = Pick<Core, "modules" | "settings" | "services">;

export interface HookContext<Config = unknown, Services = unknown> {
  readonly config: Config;
  readonly services: Services;
}

/** Calls a function of the author's that runs outside any call, and so gets the settings and services in place of a `ctx`. */
export function hookCaller(
  { modules, settings, services }: HookParts,
  find: () => Promise<Hook>,
): (subject: unknown) => Promise<unknown> {
  const load = lazy(async () => {
    await modules.ready();
    const hook = await find();
    return { ...hook, run: (await hook.load()) as (subject: unknown, context: HookContext) => unknown };
  });
  return async (subject) => {
    const { run, owner, setups } = await load();
    // A setup that fails must not keep a function from running that has no use for it.
    const made = await (setups &&
      services.get(setups).then(
        (value) => () => value,
        (error: unknown) => () => {
          throw error;
        },
      ));
    return run(subject, {
      config: settings.configFor(owner),
      get services() {
        return made?.();
      },
    });
  };
}
