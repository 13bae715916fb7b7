// Which settings and services the `ctx` of each entry has.
import type { AnyEntry, Code, Group, Model, Setting } from "../model/model.js";
import { withRequired } from "../model/served.js";

/** The settings that are optional in general, and certain while a group is on. */
export function settingsNeededBy(model: Model, group: Group): Setting[] {
  const on = withRequired(model.groups, [group.name]);
  return model.settings.filter((setting) => setting.required && setting.group !== undefined && on.has(setting.group));
}

export function isTyped(setup: Code | undefined): setup is Code {
  return setup?.isTyped === true;
}

export function ownWorkers({ workers }: Model): string[] {
  return workers.filter((worker) => worker.owner === undefined).map((worker) => worker.name);
}

export function contextOf(model: Model, entry: AnyEntry): { type: string; names: string[] } {
  const { group } = entry;
  const names = [
    group && settingsNeededBy(model, group).length > 0 ? `${group.identifier}Config` : "Config",
    group && isTyped(group.setup) ? `${group.identifier}Services` : "Services",
    ...(ownWorkers(model).length > 0 ? ["Workers"] : []),
  ];
  // They are spelled out, since a schema of the project may have any name that a type for them could have.
  const databases = model.databases.flatMap(({ entry: { name, owner } }) => (owner === undefined ? `"${name}"` : []));
  const rest = databases.length > 0 ? [...(names.includes("Workers") ? [] : ["never"]), databases.join(" | ")] : [];
  const mayWrite = entry.kind === "tool" && !entry.hints.includes("read-only");
  return { type: `toolwright.${mayWrite ? "Context" : "ReadOnlyContext"}<${[...names, ...rest].join(", ")}>`, names };
}
