// The module of one tool, resource or prompt: its types, then what the runtime needs to call it.
import type { AnyEntry, Model, Tool } from "../model/model.js";
import { codeText, docComment, namedImport, RUNTIME_TYPES } from "./code.js";
import { contextOf } from "./context-types.js";
import { defineEntry } from "./entry-definition.js";
import { TypePrinter } from "./type-printer.js";

const MODULE_TYPES = { tool: "ToolModule", resource: "ResourceModule", prompt: "PromptModule" };

export function entryModule(model: Model, entry: AnyEntry): string {
  const { identifier, kind } = entry;
  const printer = new TypePrinter(model.definitions);
  const context = contextOf(model, entry);
  const completer = kind === "tool" ? undefined : entry.complete;
  const types = [
    ...model.definitions.ownedBy(identifier).flatMap((definition) => printer.declareDefinition(definition)),
    printer.declare(`${identifier}Input`, entry.input.declared, "filled"),
    ...(kind === "tool" ? toolTypes(model, entry, printer) : []),
    `${docComment(entry.description, [deprecationTag(entry)])}export type ${identifier}Handler = ${handlerType(entry, context.type)};`,
    ...(completer
      ? [`export type ${identifier}Completer = toolwright.Completer<${identifier}Input, ${context.type}>;`]
      : []),
  ];

  const { backendImports, ownImports, value, isolate } = defineEntry(model, entry);
  const imports = [
    ...backendImports,
    RUNTIME_TYPES,
    ...ownImports,
    namedImport([...context.names, ...printer.sharedNames], "../types.js"),
  ];
  const exported = `export default ${value} satisfies toolwright.${MODULE_TYPES[kind]}<${identifier}Handler>;`;
  const entryPoint = isolate
    ? [`/** @internal What the tool's own process runs. */\nexport const isolate = ${isolate};`]
    : [];
  return codeText(entry.source, imports, [...types, exported, ...entryPoint]);
}

/** The names of the types that a client sends and gets, which differ from the handler's only by defaults. */
export function clientTypeNames(model: Model, { identifier, input, output }: Tool): { input: string; output: string } {
  return {
    input: identifier + (model.definitions.hasDefaults(input.declared) ? "Arguments" : "Input"),
    output: identifier + (output && model.definitions.hasDefaults(output.declared) ? "OutputWithDefaults" : "Output"),
  };
}

export function deprecationTag(entry: AnyEntry): string | undefined {
  if (entry.kind !== "tool" || !entry.deprecated) return undefined;
  return entry.deprecated === true ? "@deprecated" : `@deprecated ${entry.deprecated}`;
}

function toolTypes(model: Model, tool: Tool, printer: TypePrinter): string[] {
  const { identifier, input, output } = tool;
  const names = clientTypeNames(model, tool);
  const types: string[] = [];
  if (names.input.endsWith("Arguments"))
    types.push(
      printer.declare(names.input, input.declared, "sent", "What a client sends, before defaults are filled in."),
    );
  if (output) types.push(printer.declare(`${identifier}Output`, output.declared, "sent"));
  if (output && names.output.endsWith("WithDefaults"))
    types.push(
      printer.declare(names.output, output.declared, "filled", "What a client gets, with defaults filled in."),
    );
  return types;
}

function handlerType(entry: AnyEntry, context: string): string {
  const output = entry.kind === "tool" ? [entry.output ? `${entry.identifier}Output` : "unknown"] : [];
  const parameters = [`${entry.identifier}Input`, ...output, context];
  return `toolwright.${MODULE_TYPES[entry.kind].replace("Module", "Handler")}<\n  ${parameters.join(",\n  ")}\n>`;
}
