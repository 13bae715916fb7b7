// The module of one tool, resource or prompt: its types, then what the runtime needs to call it.
import type { AnyEntry, Model, Tool } from "../model/model.js";
import { code, docsOf, type Source } from "./code.js";
import { contextOf } from "./context-types.js";
import { defineEntry } from "./entry-definition.js";
import {
  constant,
  exportDefault,
  genericType,
  importRuntimeTypes,
  importTypes,
  printModule,
  type Statement,
  typeAlias,
} from "./structures.js";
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
    typeAlias(
      `${identifier}Handler`,
      handlerType(entry, context.type),
      docsOf(entry.description, [deprecationTag(entry)]),
    ),
    completer && typeAlias(`${identifier}Completer`, `toolwright.Completer<${identifier}Input, ${context.type}>`),
  ];

  const { backendImports, ownImports, preamble, value, isolate } = defineEntry(model, entry);
  const sharedTypes = importTypes("../types.js", [...context.names, ...printer.sharedNames]);
  return printModule(entry.source, [
    [...backendImports, importRuntimeTypes(), ...ownImports, sharedTypes],
    ...types,
    preamble,
    exportDefault(code`${value} satisfies toolwright.${MODULE_TYPES[kind]}<${identifier}Handler>`, summaryOf(entry)),
    isolate !== undefined &&
      constant({ name: "isolate", initializer: isolate }, { docs: ["@internal What the tool's own process runs."] }),
  ]);
}

/** The server needs these before it loads the module, so it has them from `server.ts`. */
function summaryOf(entry: AnyEntry): string[] {
  return docsOf(`The ${entry.kind} ${entry.name}.`, [
    entry.group && `@group ${entry.group.name}`,
    entry.kind === "tool" && `@hints ${entry.hints.join(", ")}`,
  ]);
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

function toolTypes(model: Model, tool: Tool, printer: TypePrinter): Statement[] {
  const { identifier, input, output } = tool;
  const names = clientTypeNames(model, tool);
  const types: Statement[] = [];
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

function handlerType(entry: AnyEntry, context: string): Source {
  const output = entry.kind === "tool" ? [entry.output ? `${entry.identifier}Output` : "unknown"] : [];
  const parameters = [`${entry.identifier}Input`, ...output, context];
  return genericType(`toolwright.${MODULE_TYPES[entry.kind].replace("Module", "Handler")}`, parameters);
}
