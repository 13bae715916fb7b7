import path from "node:path";
import { type Code, entriesOf, type Group, type Model, type Setting } from "../model/model.js";
import type { OutputFile } from "../shared/files.js";
import { braces, codeFile, docComment, literal, RUNTIME_TYPES, specifier } from "./code.js";
import { isTyped, ownWorkers, settingsNeededBy } from "./context-types.js";
import { hookTypes } from "./hooks-module.js";
import { TypePrinter } from "./type-printer.js";

/** `generated/types.ts`: every type that a handler may import. */
export function emitTypes(model: Model): OutputFile {
  const { definitions, server, groups } = model;
  const printer = new TypePrinter(definitions);
  const member = (setting: Setting, isPresent: boolean): string =>
    printer.member(setting.name, setting.contract.declared, "filled", isPresent);
  const servicesOf = ({ file, exportName }: Code): string =>
    `toolwright.ServicesOf<typeof import(${literal(specifier(path.join(model.projectDir, "generated"), file))}).${exportName}>`;
  const groupTypes = (group: Group): string[] => {
    const needed = settingsNeededBy(model, group).map((setting) => member(setting, true));
    const config = `${docComment(`The settings while the group ${group.name} is on.`)}export interface ${group.identifier}Config extends Config ${braces(needed)}`;
    const services =
      isTyped(group.setup) &&
      `export type ${group.identifier}Services = ${server.setup ? "Services & " : ""}${servicesOf(group.setup)};`;
    return [...(needed.length > 0 ? [config] : []), ...(services ? [services] : [])];
  };
  const settings = model.settings.map((setting) =>
    member(setting, setting.default !== undefined || (setting.required && !setting.group)),
  );
  const workers = ownWorkers(model);
  const hooks = hookTypes(model);
  const reexports = entriesOf(model).map(({ slug }) => `export type * from "./${slug}.js";`);
  return codeFile(
    "generated/types.ts",
    undefined,
    [([server.setup, ...groups.map((group) => group.setup)].some(isTyped) || hooks.length > 0) && RUNTIME_TYPES],
    [
      ...(reexports.length > 0 ? [reexports.join("\n")] : []),
      ...definitions.ownedBy(undefined).flatMap((definition) => printer.declareDefinition(definition)),
      `/** The settings, as \`ctx.config\` has them. */\nexport interface Config ${settings.length > 0 ? braces(settings) : "{}"}`,
      `/** What the server's \`setup\` returns, as \`ctx.services\` has it. */\nexport type Services = ${isTyped(server.setup) ? servicesOf(server.setup) : "unknown"};`,
      ...groups.flatMap(groupTypes),
      ...hooks,
      ...(workers.length > 0
        ? [`/** The names in \`ctx.workers\`. */\nexport type Workers = ${workers.map(literal).join(" | ")};`]
        : []),
    ],
  );
}
