import { didYouMean, isObject } from "toolwright/internal/compiler";
import { isExtension } from "../../model/field-map.js";
import { NESTING } from "../../model/subschemas.js";
import { Diagnostics } from "../../spec/diagnostics.js";
import { loadSpecs } from "../../spec/load.js";
import type { Located } from "../../spec/located.js";
import { Refusal } from "./edits.js";
import { type CodeChange, literally, type Renaming } from "./renaming.js";

/** Callers never see a schema's name, so it needs no alias. */
export function renameSchema({ model, specs }: Renaming, old: string, name: string): CodeChange {
  const [own, ...includes] = loadSpecs(model.projectDir, new Diagnostics()).packages;
  const membersOf = (at: Located): Located[] => at.entries().map(([, member]) => member);
  const section = (key: string, documents = own!.documents): Located[] =>
    documents.flatMap((document) => membersOf(document.at(key)));
  const names = section("schemas").map(({ step }) => String(step));
  const declared = section("schemas").find(({ step }) => step === old);
  const include = includes.find(({ documents }) => section("schemas", documents).some(({ step }) => step === old));
  if (!declared && include)
    throw new Refusal(`The schema ${old} comes from the include ${include.includedAs}. Rename it there.`);
  if (!declared) throw new Refusal(`"${old}" is not a schema.${didYouMean(old, names)}`);
  if (names.includes(name)) throw new Refusal(`The name "${name}" is taken by another schema.`);
  if (!/^[A-Za-z_][\w.-]*$/.test(name) || /^(true|false|null)$/i.test(name))
    throw new Refusal(
      `"${name}" cannot be a schema's name. Use letters, digits, _, - and ., starting with a letter or _.`,
    );

  const word = new RegExp(`(?<![\\w.$-])${literally(old)}(?![\\w./-])`, "g");
  const inType = (type: Located): void => {
    specs.replaceIn(type, word, name);
    (type.items() as Located[]).forEach(inType);
    for (const member of membersOf(type)) {
      const keyword = String(member.step);
      if (keyword === "fields" || NESTING.get(keyword) === "map") membersOf(member).forEach(inType);
      else if (keyword === "type" || keyword === "$ref" || NESTING.has(keyword)) inType(member);
    }
  };
  const contracts = ["tools", "resources", "prompts"]
    .flatMap((key) => section(key))
    .flatMap((entry) => [entry.at("input"), entry.at("output")]);
  specs.renameKey(declared, name);
  [...section("schemas"), ...section("config")].forEach(inType);
  for (const contract of contracts) {
    if (isObject(contract.value) && !isExtension(contract)) membersOf(contract).forEach(inType);
    else inType(contract);
  }
  return () => {};
}
