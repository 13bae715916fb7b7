import { explain } from "../contract/schema/explain.js";
import { readText } from "../contract/schema/repair.js";
import { Slot } from "../contract/schema/shape.js";
import { fillDefaults } from "../contract/schema/walk.js";
import type { ServerDefinition, SettingEntry } from "../contract/definition.js";
import { UsageError } from "../contract/errors.js";
import type { Environment } from "../contract/flags.js";
import { getOwn, type JsonObject } from "../contract/json.js";
import { Secrets } from "./secrets.js";
import { didYouMean } from "../contract/suggest.js";

interface SettingSources {
  given: JsonObject;
  env: Environment;
  /** Those that are served. */
  groups: readonly string[];
}

/** The settings and the served groups. An include's code sees its own, by the names that it gave them. */
export class Settings {
  readonly #config: JsonObject;
  readonly #groups: readonly string[];

  constructor(
    private readonly definition: ServerDefinition,
    sources: SettingSources,
    secrets: Secrets,
  ) {
    this.#config = resolveSettings(definition, sources, secrets);
    this.#groups = sources.groups;
  }

  get shortSecrets(): string[] {
    const isShort = (value: unknown): boolean => typeof value === "string" && value.length < Secrets.SHORTEST_DISTINCT;
    return this.definition.settings.flatMap(({ name, secret }) => (secret && isShort(this.#config[name]) ? name : []));
  }

  configFor(owner: string | undefined): JsonObject {
    const include = owner === undefined ? undefined : this.definition.includes?.[owner];
    if (!include) return this.#config;
    const own = Object.entries(this.#config).filter(([name]) => name.startsWith(include.prefix));
    return {
      ...Object.fromEntries(own.map(([name, value]) => [name.slice(include.prefix.length), value])),
      ...include.fixed,
    };
  }

  groupsFor(owner: string | undefined): string[] {
    const prefix = (owner === undefined ? undefined : this.definition.includes?.[owner]?.prefix) ?? "";
    return this.#groups.filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length));
  }
}

/** Each setting from what was given, else its variable, else its default. */
function resolveSettings(definition: ServerDefinition, sources: SettingSources, secrets: Secrets): JsonObject {
  const names = definition.settings.map((setting) => setting.name);
  const problems = Object.keys(sources.given)
    .filter((name) => !names.includes(name))
    .map((name) => `Unknown setting "${name}".${didYouMean(name, names)}`);
  const config: JsonObject = {};
  for (const setting of definition.settings) {
    const supplied = suppliedValue(setting, sources);
    if (supplied === undefined) {
      const isNeeded = setting.required && (setting.group === undefined || sources.groups.includes(setting.group));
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
