// `ctx.databases`, on which the `sql` backend stands too.
import type { Core } from "../../core/core.js";
import type { CallPlugin } from "../../core/pipeline/plugin.js";

export type DatabaseParts = Pick<Core, "definition" | "env" | "settings" | "secrets" | "log" | "lifecycle">;

export function databases(core: DatabaseParts): CallPlugin {
  const load = core.definition.databases;
  return {
    async context() {
      if (!load) return { databases: () => ({}) };
      const [{ databasesOf }, { default: module }] = await Promise.all([import("./sources.js"), load()]);
      return { databases: databasesOf(core, module) };
    },
  };
}
