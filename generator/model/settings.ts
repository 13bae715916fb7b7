import { didYouMean, fillDefaults, Slot } from "toolwright/internal/compiler";
import type { Diagnostics } from "../spec/diagnostics.js";
import type { SettingSpec } from "../spec/format.js";
import type { Located } from "../spec/located.js";
import { ownKeysOf } from "../spec/structure.js";
import { contractOf } from "./contracts.js";
import type { Setting } from "./model.js";
import { byName, type Declared, declarations, type Scope } from "./scope.js";
import { TypeReader } from "./shorthand.js";

const OWN_KEYS = ownKeysOf("setting");

const RESERVED_VARIABLES = /^MCP_(TOKEN|STATE_KEY|REDIS_URL)$/i;
/** Those of the first release. The list never grows: a setting may have had a later flag's name already, and keeps it. */
const RESERVED_FLAGS = new Set(
  `stdio http tcp host port groups read-only deny confirm compat search workspace docs set token auth-issuer auth-audience
  allow-host allow-origin allow-unauthenticated rate-limit metrics redis replica require-session session-idle max-sessions
  task-ttl max-tasks max-requests max-message-bytes max-json-depth json yaml yes help version`.split(/\s+/),
);

export function readSettings(scopes: readonly Scope[]): Setting[] {
  const flags = new Map<string, Located>();
  const settings = declarations(scopes, "config", "setting")
    .toSorted(byName)
    .flatMap((declared) => {
      const { scope, node, ownName } = declared;
      const setting = readSetting(declared);
      scope.settings.set(ownName, setting);
      const fixed = scope.specs.fixed.get(ownName);
      if (fixed) return fix(declared, setting, fixed);
      if (setting.flag) checkFlag(setting.flag, node.at("flag"), flags, scope.build.diagnostics);
      return [setting];
    });
  for (const { specs, build, settings: own } of scopes) {
    for (const [name, at] of [...specs.fixed].filter(([each]) => !own.has(each))) {
      build.unknownName(
        at.key,
        "unknown-setting",
        `"${name}" is not a setting of this include.${didYouMean(name, own.keys())}`,
      );
    }
  }
  // The project's own text may name any setting, as its handlers may.
  for (const setting of settings) scopes[0]!.settings.set(setting.name, setting);
  return settings;
}

/** A fixed setting is no longer one that an operator can give. */
function fix({ scope, ownName }: Declared<SettingSpec>, { contract, secret }: Setting, value: Located): [] {
  const { diagnostics, validation } = scope.build;
  const [fault] = validation.faults(contract.checked, value.value);
  if (secret)
    diagnostics.error(value, "bad-setting", "A secret cannot be fixed in a spec, since that would be published.");
  else if (fault) diagnostics.error(value, "bad-value", `This fails the setting's schema: ${fault.text}`);
  else scope.fixed[ownName] = fillDefaults(Slot.of(contract.checked), value.value);
  return [];
}

function readSetting({ name, ownName, node, scope }: Declared<SettingSpec>): Setting {
  const { build } = scope;
  const contract = contractOf(build, new TypeReader(scope, "a setting").type(node, OWN_KEYS), "input", node);
  const slot = Slot.of(contract.resolved);
  const setting = {
    name,
    description: slot.shapes[0]?.keyword("description") as string | undefined,
    contract,
    default: slot.default,
    required: node.step === ownName && slot.default === undefined,
    env: prefixed(scope.specs.prefix.toUpperCase(), "_", node.get("env")?.value),
    flag: prefixed(scope.specs.prefix.toLowerCase(), "-", node.get("flag")?.value),
    secret: node.get("secret")?.value ?? false,
    group: build.findGroup(node.get("group"), scope)?.name,
  };
  if (RESERVED_VARIABLES.test(setting.env ?? ""))
    build.diagnostics.error(
      node.at("env"),
      "reserved-name",
      `${setting.env} is the server's own variable. Pick another name.`,
    );
  if (setting.secret && !node.isBroken) {
    const refuse = (at: Located, message: string): void => build.diagnostics.error(at, "bad-setting", message);
    if (setting.flag) refuse(node.at("flag").key, "A secret has no flag, since other users can read a command line.");
    if (setting.default !== undefined)
      refuse(node.at("default").key, "A secret has no default, since that would be published.");
    if (!setting.env) refuse(node.at("secret").key, 'A secret needs "env", the variable that holds it.');
    if (contract.checked.type !== "string") refuse(node.at("secret").key, "A secret must have the type string.");
  }
  return setting;
}

function prefixed(prefix: string, separator: string, name: string | undefined): string | undefined {
  return name && prefix ? prefix.replace(/[-_]+$|$/, "-").replace(/[-_]/g, separator) + name : name;
}

function checkFlag(name: string, flag: Located, earlier: Map<string, Located>, diagnostics: Diagnostics): void {
  const first = earlier.get(name);
  if (first) diagnostics.duplicate(flag, first, `The flag --${name}`);
  else earlier.set(name, flag);
  if (RESERVED_FLAGS.has(name))
    diagnostics.error(flag, "reserved-name", `--${name} is a built-in flag. Pick another name.`);
}
