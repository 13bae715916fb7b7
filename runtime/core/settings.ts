import { explain } from "../contract/schema/explain.js";
import { readText } from "../contract/schema/repair.js";
import { Slot } from "../contract/schema/shape.js";
import { fillDefaults } from "../contract/schema/walk.js";
import type { ServerDefinition, SettingEntry } from "../contract/definition.js";
import { UsageError } from "../contract/errors.js";
import { getOwn, type JsonObject } from "../contract/json.js";
import type { Secrets } from "./secrets.js";
import { didYouMean } from "../contract/suggest.js";

interface SettingSources {
  given: JsonObject;
  env: Readonly<Record<string, string | undefined>>;
  isGroupOn: (group: string) => boolean;
}

/** Each setting from what was given, else its variable, else its default. */
export function resolveSettings(definition: ServerDefinition, sources: SettingSources, secrets: Secrets): JsonObject {
  const names = definition.settings.map((setting) => setting.name);
  const problems = Object.keys(sources.given)
    .filter((name) => !names.includes(name))
    .map((name) => `Unknown setting "${name}".${didYouMean(name, names)}`);
  const config: JsonObject = {};
  for (const setting of definition.settings) {
    const supplied = suppliedValue(setting, sources);
    if (supplied === undefined) {
      const isNeeded = setting.required && (setting.group === undefined || sources.isGroupOn(setting.group));
      if (isNeeded) problems.push(`The setting "${setting.name}" is required. ${howToSet(setting)}`);
      if (setting.default !== undefined) config[setting.name] = setting.default;
      continue;
    }
    if (setting.secret && typeof supplied === "string") secrets.add(supplied);
    const slot = Slot.of(setting.schema);
    const value = typeof supplied === "string" ? readSettingText(slot, supplied) : supplied;
    const problem = check(definition, setting, value);
    if (problem) problems.push(problem);
    else config[setting.name] = fillDefaults(slot, value);
  }
  if (problems.length > 0) throw new UsageError(problems.join("\n"));
  return Object.freeze(config);
}

/** Beside JSON, shells have their own ways to write a switch and a list. */
function readSettingText(slot: Slot, text: string): unknown {
  const value = readText(slot, text);
  if (slot.admits(value)) return value;
  if (slot.admits(true) && /^(1|0|yes|no|on|off|true|false)$/i.test(text)) return /^(1|yes|on|true)$/i.test(text);
  const list = slot.shapes.find((shape) => shape.admits([]));
  if (!list || text.startsWith("[")) return value;
  return text === "" ? [] : text.split(",").map((item, index) => readText(list.element(index), item.trim()));
}

function suppliedValue(setting: SettingEntry, { given, env }: SettingSources): unknown {
  const value = getOwn(given, setting.name);
  // Hosts pass an empty variable for a value that the person left blank.
  return value === undefined && setting.env ? env[setting.env] || undefined : value;
}

function check({ validateSettings }: ServerDefinition, setting: SettingEntry, value: unknown): string | undefined {
  if (validateSettings({ [setting.name]: value })) return undefined;
  const violations = validateSettings.errors?.map((violation) => ({
    ...violation,
    instancePath: violation.instancePath.slice(setting.name.length + 1),
  }));
  const lines = explain(Slot.of(setting.schema), value, violations, { hidesValues: setting.secret });
  return `The setting "${setting.name}" is invalid (${lines.map((line) => line.text).join("; ")}). ${howToSet(setting)}`;
}

function howToSet({ name, env, flag, secret }: SettingEntry): string {
  const ways = [flag && `--${flag}`, !secret && `--set ${name}=VALUE`, env && `the variable ${env}`];
  return `Set it with ${ways.filter(Boolean).join(" or ")}.`;
}
