import { SERVER_FLAGS, Slot } from "toolwright/internal/compiler";
import type { Diagnostics } from "../spec/diagnostics.js";
import type { SettingSpec, TypeSpec } from "../spec/format.js";
import type { Located } from "../spec/located.js";
import { contractOf } from "./contracts.js";
import type { Setting } from "./model.js";
import { byName, type Declared, declarations, type Scope } from "./scope.js";
import { TypeReader } from "./shorthand.js";

const OWN_KEYS = ["env", "flag", "secret", "group"];

const RESERVED_FLAGS = new Set(SERVER_FLAGS.filter((flag) => !flag.yields).map((flag) => flag.name));

export function readSettings(scopes: readonly Scope[]): Setting[] {
  const flags = new Map<string, Located>();
  return declarations(scopes, "config", "setting")
    .toSorted(byName)
    .map((declared) => {
      const flag = (declared.node as Located<SettingSpec>).get("flag");
      if (flag) checkFlag(flag, flags, declared.scope.build.diagnostics);
      return readSetting(declared);
    });
}

function readSetting({ name, node, scope }: Declared<TypeSpec>): Setting {
  const { build } = scope;
  const spec = node as Located<SettingSpec>;
  const contract = contractOf(build, new TypeReader(scope, "a setting").type(node, OWN_KEYS), "input");
  const slot = Slot.of(contract.resolved);
  const setting = {
    name,
    description: slot.shapes[0]?.keyword("description") as string | undefined,
    contract,
    default: slot.default,
    required: node.step === name && slot.default === undefined,
    env: spec.get("env")?.value,
    flag: spec.get("flag")?.value,
    secret: spec.get("secret")?.value ?? false,
    group: build.findGroup(spec.get("group"))?.name,
  };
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

function checkFlag(flag: Located<string>, earlier: Map<string, Located>, diagnostics: Diagnostics): void {
  const first = earlier.get(flag.value);
  if (first) diagnostics.duplicate(flag, first, `The flag --${flag.value}`);
  else earlier.set(flag.value, flag);
  if (RESERVED_FLAGS.has(flag.value))
    diagnostics.error(flag, "reserved-name", `--${flag.value} is a built-in flag. Pick another name.`);
}
