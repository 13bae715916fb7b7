// The module of one tool, resource or prompt: its types, then what the runtime needs to call it.
import path from "node:path";
import { hasPaths } from "../model/contracts.js";
import type { AnyEntry, Code, Model, Tool } from "../model/model.js";
import type { OutputFile } from "../output/files.js";
import { codeFile, docComment, literal, namedImport, Raw, RUNTIME_TYPES } from "./code.js";
import { contextOf } from "./context-types.js";
import { homeOf, loaderOf, prebuilt } from "./loaders.js";
import { TypePrinter } from "./type-printer.js";

const MODULE_TYPES = { tool: "ToolModule", resource: "ResourceModule", prompt: "PromptModule" };

export function emitEntryModule(model: Model, entry: AnyEntry): OutputFile {
  const { identifier, kind } = entry;
  const file = `generated/${entry.slug}.ts`;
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

  const load = (code: Code): Raw => loaderOf(model, code);
  const { backend } = entry;
  const setups =
    entry.setups.length > 0 ? entry.setups.map((code) => ({ owner: code.owner, load: load(code) })) : undefined;
  const isolate =
    backend.kind === "code" && backend.isolatedMemoryMb !== undefined
      ? {
          output: kind === "tool" ? entry.output?.checked : undefined,
          setups,
          handler: new Raw(`(${load(backend.code).code}) satisfies () => Promise<${identifier}Handler>`),
        }
      : undefined;
  const definition = {
    description: kind === "prompt" ? entry.description : undefined,
    mimeType: kind === "resource" ? entry.mimeType : undefined,
    meta: kind === "resource" && entry.ui ? { ui: entry.ui } : undefined,
    input: entry.input.checked,
    hasDefaults: model.definitions.hasDefaults(entry.input.declared) || undefined,
    hasPaths: hasPaths(entry.input) || undefined,
    ...(kind === "tool" && {
      output: entry.output?.checked,
      wrapsOutput: entry.wrapsOutput || undefined,
      outputFile: entry.outputFile || undefined,
    }),
    timeout: entry.timeout,
    validators: new Raw(`validators(${literal(entry.slug)})`),
    owner: entry.owner,
    setups: isolate ? undefined : setups,
    handler: handlerOf(model, entry),
    complete: completer && load(completer),
  };
  const loaders = [
    definition.handler,
    definition.complete,
    isolate?.handler,
    ...(setups ?? []).map((setup) => setup.load),
  ];
  const usesPrebuilt =
    loaders.some((loader) => loader && /^\(?prebuilt\(/.test(loader.code)) ||
    (backend.kind === "command" && backend.folder !== undefined);
  const imports: (string | false)[] = [
    isolate ? 'import { isolated, isolateEntry } from "toolwright/internal/isolate";' : false,
    (backend.kind === "command" || backend.kind === "http") &&
      `import { ${backend.kind} } from "toolwright/internal/${backend.kind}";`,
    RUNTIME_TYPES,
    backend.kind === "upstream" &&
      `import { forward } from "toolwright/internal/upstream";\nimport upstream from "../${backend.slug}.js";`,
    usesPrebuilt ? 'import { prebuilt } from "../prebuilt/index.mjs";' : false,
    namedImport([...context.names, ...printer.sharedNames], "../types.js"),
    'import { validators } from "../validators/index.mjs";',
  ];
  const exported = `export default ${literal(definition)} satisfies toolwright.${MODULE_TYPES[kind]}<${identifier}Handler>;`;
  const entryPoint = isolate
    ? [`/** @internal What the tool's own process runs. */\nexport const isolate = isolateEntry(${literal(isolate)});`]
    : [];
  return codeFile(file, entry.source, imports, [...types, exported, ...entryPoint]);
}

function handlerOf(model: Model, entry: AnyEntry): Raw {
  const { backend, slug, owner } = entry;
  switch (backend.kind) {
    case "code":
      if (backend.isolatedMemoryMb === undefined) return loaderOf(model, backend.code);
      return new Raw(
        `async () => isolated(import.meta.url, ${literal(path.basename(slug))}, ${backend.isolatedMemoryMb})`,
      );
    case "command": {
      const home = backend.folder === undefined ? [] : [homeOf(slug)];
      return new Raw(`() => command(${[backend.plan, ...home].map(literal).join(", ")})`);
    }
    case "http":
      return new Raw(`async () => http(${literal(backend.plan)})`);
    case "worker": {
      // An include's workers are not in this project's types.
      const ctx =
        owner === undefined
          ? "ctx"
          : `(ctx as unknown as toolwright.Context<unknown, unknown, ${literal(backend.worker)}>)`;
      return new Raw(
        `async () => (input, ctx) => ${ctx}.workers[${literal(backend.worker)}].call<never>(${literal(backend.method)}, input)`,
      );
    }
    case "upstream": {
      const { output, wrapsOutput } = entry as Tool;
      const usedFields = backend.usedFields.length > 0 ? backend.usedFields : undefined;
      const forwarding = {
        tool: backend.tool,
        with: backend.with,
        usedFields,
        output: output && (wrapsOutput ? "wrapped" : "object"),
      };
      return new Raw(`() => forward(upstream, ${literal(forwarding)})`);
    }
    case "text":
      return new Raw(`async () => () => ${literal(backend.text)}`);
    default:
      return prebuilt(slug);
  }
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
