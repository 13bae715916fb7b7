import type { Entry, Lazy } from "./definition.js";

/** By each entry's name. */
export type Loaders<Module> = Readonly<Record<string, Lazy<Module>>>;

/** Gives each entry its `load`, from a table that is itself loaded at first use. */
export function withLoaders<Made extends Entry<unknown>>(
  table: () => Promise<Readonly<Record<string, NoInfer<Made>["load"]>>>,
  rows: readonly Omit<NoInfer<Made>, "load">[],
): readonly Made[] {
  const entries = rows as readonly Made[];
  for (const entry of entries) entry.load = () => table().then((loaders) => loaders[entry.name]!());
  return entries;
}
