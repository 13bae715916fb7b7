// What the runtime needs to call one tool, resource or prompt.
import path from "node:path";
import { hasPaths } from "../model/contracts.js";
import type { AnyEntry, Code, Model, Tool } from "../model/model.js";
import { literal, Raw } from "./code.js";
import { homeOf, loaderOf, machineCode, prebuilt } from "./loaders.js";
import { validatorName } from "./validators.js";

export interface EntryDefinition {
  /** Of the runtime's backends. */
  backendImports: string[];
  /** Of other generated modules. */
  ownImports: string[];
  /** An expression. */
  value: string;
  /** An expression, for a tool that runs in its own process. */
  isolate: string | undefined;
}

export function defineEntry(model: Model, entry: AnyEntry): EntryDefinition {
  const { kind, backend } = entry;
  const load = (code: Code): Raw => loaderOf(model, code);
  const output = kind === "tool" ? entry.output?.checked : undefined;
  const setups =
    entry.setups.length > 0 ? entry.setups.map((code) => ({ owner: code.owner, load: load(code) })) : undefined;
  const satisfying = ({ code }: Raw): Raw => new Raw(`(${code}) satisfies () => Promise<${entry.identifier}Handler>`);
  const isolate = isIsolated(backend) && { output, setups, handler: satisfying(load(backend.code)) };
  const definition = {
    description: kind === "prompt" ? entry.description : undefined,
    mimeType: kind === "resource" ? entry.mimeType : undefined,
    meta: kind === "resource" && entry.ui ? { ui: entry.ui } : undefined,
    input: entry.input.checked,
    hasDefaults: model.definitions.hasDefaults(entry.input.declared) || undefined,
    hasPaths: hasPaths(entry.input) || undefined,
    ...(kind === "tool" && {
      output,
      wrapsOutput: entry.wrapsOutput || undefined,
      outputFile: entry.outputFile || undefined,
    }),
    timeout: entry.timeout,
    validators: machineCode(`validators/${validatorName(entry)}`),
    owner: entry.owner,
    setups: isolate ? undefined : setups,
    handler: handlerOf(entry, load),
    complete: kind !== "tool" && entry.complete ? load(entry.complete) : undefined,
  };
  const statements = (isOfRuntime: boolean): string[] =>
    importsOf(entry)
      .filter(([, from]) => from.startsWith("toolwright/") === isOfRuntime)
      .map(([names, from]) => `import ${names} from ${literal(from)};`);
  return {
    backendImports: statements(true),
    ownImports: statements(false),
    value: literal(definition),
    isolate: isolate ? `isolateEntry(${literal(isolate)})` : undefined,
  };
}

/** The static imports of an entry's module. */
function importsOf(entry: AnyEntry): [names: string, from: string][] {
  const { backend } = entry;
  const code = [backend.kind === "code" && backend.code, entry.kind !== "tool" && entry.complete, ...entry.setups];
  const imports: [string, string][] = [];
  if (isIsolated(backend)) imports.push(["{ isolated, isolateEntry }", "toolwright/internal/isolate"]);
  if (["command", "http", "upstream", "worker"].includes(backend.kind))
    imports.push([`{ ${backend.kind} }`, "toolwright/internal/backends"]);
  if (backend.kind === "upstream") imports.push(["server", `../${backend.slug}.js`]);
  const usesPrebuilt =
    code.some((each) => each && !each.isTyped) ||
    backend.kind === "file" ||
    backend.kind === "template" ||
    (backend.kind === "command" && backend.folder !== undefined);
  if (usesPrebuilt) imports.push(["{ prebuilt }", "../prebuilt/index.mjs"]);
  return imports;
}

function isIsolated(backend: AnyEntry["backend"]): backend is { kind: "code"; code: Code; isolatedMemoryMb: number } {
  return backend.kind === "code" && backend.isolatedMemoryMb !== undefined;
}

function handlerOf(entry: AnyEntry, load: (code: Code) => Raw): Raw {
  const { backend, slug } = entry;
  switch (backend.kind) {
    case "code":
      if (backend.isolatedMemoryMb === undefined) return load(backend.code);
      return new Raw(`isolated(import.meta.url, ${literal(path.basename(slug))}, ${backend.isolatedMemoryMb})`);
    case "command":
      return new Raw(
        `command(${literal({ plans: backend.plan, where: backend.folder === undefined ? undefined : homeOf(slug) })})`,
      );
    case "http":
      return new Raw(`http(${literal(backend.plan)})`);
    case "worker":
      return new Raw(`worker(${literal({ pool: backend.worker, method: backend.method })})`);
    case "upstream": {
      const { output, wrapsOutput } = entry as Tool;
      const usedFields = backend.usedFields.length > 0 ? backend.usedFields : undefined;
      const forwarding = {
        server: new Raw("server"),
        tool: backend.tool,
        with: backend.with,
        usedFields,
        output: output && (wrapsOutput ? "wrapped" : "object"),
      };
      return new Raw(`upstream( ${literal(forwarding)})`);
    }
    case "text":
      return new Raw(`async () => () => ${literal(backend.text)}`);
    default:
      return prebuilt(slug);
  }
}
