// What an operator's command line and variables rely on.
import { groupsOnByDefault, withRequired } from "../../model/served.js";
import type { Catalog, GroupEntry, SettingEntry } from "./catalog.js";
import { type Change, missingFrom, noted, when } from "./change.js";
import { boundChanges, offerChanges, otherChanges } from "./entries.js";
import { sentChanges } from "./schemas.js";

export function serverChanges({ server: older }: Catalog, { server: newer }: Catalog): Change[] {
  return [
    // Hosts put it into the names by which people allow tools.
    ...offerChanges("name", older.name, newer.name),
    ...when(newer.strictArguments && !older.strictArguments, "breaking", "it no longer repairs arguments."),
    ...when(older.strictArguments && !newer.strictArguments, "compatible", "it now repairs arguments."),
    ...boundChanges(older.maxResult, newer.maxResult),
    ...when(older.authenticates && !newer.authenticates, "unsafe", "it no longer has its own sign-in."),
    ...when(newer.authenticates && !older.authenticates, "breaking", "it now has its own sign-in, which callers need."),
    ...otherChanges(
      older,
      newer,
      ["name", "strictArguments", "maxResult", "authenticates"],
      ["version", "title", "instructions"],
    ),
  ];
}

export function groupChanges(older: GroupEntry, newer: GroupEntry, before: Catalog, after: Catalog): Change[] {
  const [wasOn, isOn] = [before, after].map(({ groups }) => groupsOnByDefault(groups).has(older.name));
  const [brought, brings] = [before, after].map(({ groups }) => [...withRequired(groups, [older.name])]);
  return [
    ...when(wasOn !== isOn, isOn ? "compatible" : "breaking", `it is now ${isOn ? "on" : "off"} by default.`),
    ...missingFrom(brings, brought).flatMap((name) => noted("breaking", `it no longer brings the group ${name}.`)),
    ...missingFrom(brought, brings).flatMap((name) => noted("compatible", `it now brings the group ${name}.`)),
    ...when(
      older.stateful !== newer.stateful,
      newer.stateful ? "compatible" : "breaking",
      `it is ${newer.stateful ? "now" : "no longer"} stateful.`,
    ),
    ...offerChanges("enabling setting", older.enabledBy, newer.enabledBy),
    ...otherChanges(older, newer, ["enabled", "requires", "stateful", "enabledBy"]),
  ];
}

export function settingChanges(older: SettingEntry, newer: SettingEntry, before: Catalog, after: Catalog): Change[] {
  const demands = newDemand(older, newer, before, after);
  const isRedefined = demands.length === 0 && (older.required !== newer.required || older.group !== newer.group);
  const described = ({ schema: { description: _description, ...schema } }: SettingEntry): SettingEntry["schema"] =>
    schema;
  return [
    ...demands,
    ...when(isRedefined, "compatible", "it is required in no case in which it was not."),
    ...offerChanges("variable", older.env, newer.env),
    ...offerChanges("flag", older.flag, newer.flag),
    ...when(older.secret && !newer.secret, "unsafe", "it is no longer a secret, so logs and results may show it."),
    ...when(newer.secret && !older.secret, "breaking", "it is now a secret, which --set cannot give."),
    ...sentChanges("its value", described(older), described(newer)),
    // The schema holds the default.
    ...otherChanges(older, newer, ["required", "group", "env", "flag", "secret", "schema", "default"]),
  ];
}

/** Whether a way to start the old server without this setting no longer works. */
export function newDemand(
  older: SettingEntry | undefined,
  newer: SettingEntry,
  before: Catalog,
  after: Catalog,
): Change[] {
  const isNeeded = (setting: SettingEntry | undefined, { groups }: Catalog, chosen: string[] | undefined): boolean => {
    const served = chosen ? withRequired(groups, chosen) : groupsOnByDefault(groups);
    return setting?.required === true && (setting.group === undefined || served.has(setting.group));
  };
  const choices = [undefined, [], ...before.groups.map(({ name }) => [name])];
  const isNew = choices.some((chosen) => isNeeded(newer, after, chosen) && !isNeeded(older, before, chosen));
  return when(isNew, "breaking", "it is now required, so a server that started without it no longer does.");
}
