import path from "node:path";
import { type Code, entriesOf, type Group, type Model, type Setting } from "../model/model.js";
import { docsOf, quote, specifier } from "./code.js";
import { isTyped, ownWorkers, settingsNeededBy } from "./context-types.js";
import { hookTypes } from "./hooks-module.js";
import { exportOf, importRuntimeTypes, interfaceOf, type Paragraph, printModule, typeAlias } from "./structures.js";
import { type Property, TypePrinter } from "./type-printer.js";

/** `generated/types.ts`: every type that a handler may import. */
export function typesModule(model: Model): string {
  const { definitions, server, groups } = model;
  const printer = new TypePrinter(definitions);
  const member = (setting: Setting, isPresent: boolean): Property =>
    printer.member(setting.name, setting.contract.declared, "filled", isPresent);
  const servicesOf = ({ file, exportName }: Code): string =>
    `toolwright.ServicesOf<typeof import(${quote(specifier(path.join(model.projectDir, "generated"), file))}).${exportName}>`;
  const groupTypes = (group: Group): Paragraph[] => {
    const needed = settingsNeededBy(model, group).map((setting) => member(setting, true));
    const docs = docsOf(`The settings while the group ${group.name} is on.`);
    return [
      needed.length > 0 &&
        interfaceOf({ docs, name: `${group.identifier}Config`, extends: ["Config"], properties: needed }),
      isTyped(group.setup) &&
        typeAlias(`${group.identifier}Services`, `${server.setup ? "Services & " : ""}${servicesOf(group.setup)}`),
    ];
  };
  const settings = model.settings.map((setting) =>
    member(setting, setting.default !== undefined || (setting.required && !setting.group)),
  );
  const workers = ownWorkers(model);
  const hooks = hookTypes(model);
  return printModule(undefined, [
    ([server.setup, ...groups.map((group) => group.setup)].some(isTyped) || hooks.length > 0) && importRuntimeTypes(),
    entriesOf(model).map(({ slug }) => exportOf({ isTypeOnly: true, moduleSpecifier: `./${slug}.js` })),
    ...definitions.ownedBy(undefined).flatMap((definition) => printer.declareDefinition(definition)),
    interfaceOf({ docs: ["The settings, as `ctx.config` has them."], name: "Config", properties: settings }),
    typeAlias("Services", isTyped(server.setup) ? servicesOf(server.setup) : "unknown", [
      "What the server's `setup` returns, as `ctx.services` has it.",
    ]),
    ...groups.flatMap(groupTypes),
    ...hooks,
    workers.length > 0 && typeAlias("Workers", workers.map(quote).join(" | "), ["The names in `ctx.workers`."]),
  ]);
}
