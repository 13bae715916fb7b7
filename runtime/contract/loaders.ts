import type { Lazy, ServerDefinition } from "./definition.js";

/** By each entry's name. A promise must not resolve with it, since an entry may be called `then`. */
export type Loaders<Module> = Readonly<Record<string, Lazy<Module>>>;

type Kind = "tools" | "resources" | "prompts";
type EntryOf<Of extends Kind> = ServerDefinition[Of][number];

/** Gives each entry its `load`, from a module of tables that is itself loaded at first use. */
export function withLoaders<Of extends Kind>(
  kind: Of,
  tables: () => Promise<{ [Each in Kind]: Readonly<Record<string, EntryOf<Each>["load"]>> }>,
  rows: readonly Omit<EntryOf<Of>, "load">[],
): readonly EntryOf<Of>[] {
  for (const row of rows as readonly { name: string; load?: Lazy<unknown> }[])
    row.load = () => tables().then((loaded): Promise<{ default: unknown }> => loaded[kind][row.name]!());
  return rows as readonly EntryOf<Of>[];
}
