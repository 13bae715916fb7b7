// What the runtime needs to call one tool, resource or prompt.
import path from "node:path";
import { hasPaths } from "../model/contracts.js";
import type { AnyEntry, Code, Model } from "../model/model.js";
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
  if (backend.kind === "planned") {
    imports.push([`{ ${backend.name} }`, "toolwright/internal/backends"]);
    for (const [name, slug] of Object.entries(backend.modules ?? {})) imports.push([name, `../${slug}.js`]);
  }
  const usesPrebuilt =
    code.some((each) => each && !each.isTyped) ||
    backend.kind === "file" ||
    backend.kind === "template" ||
    (backend.kind === "planned" && backend.folder !== undefined);
  if (usesPrebuilt) imports.push(["{ prebuilt }", "../prebuilt/index.mjs"]);
  return imports;
}

export function isIsolated(
  backend: AnyEntry["backend"],
): backend is { kind: "code"; code: Code; isolatedMemoryMb: number } {
  return backend.kind === "code" && backend.isolatedMemoryMb !== undefined;
}

export function isolatedName({ slug }: AnyEntry): string {
  return `isolated-${path.basename(slug)}.mjs`;
}

function sourceOf(entry: AnyEntry): object {
  const copy = machineCode(`prebuilt/${isolatedName(entry)}`);
  return { url: new Raw("import.meta.url"), slug: path.basename(entry.slug), copy };
}

function handlerOf(entry: AnyEntry, load: (code: Code) => Raw): Raw {
  const { backend, slug } = entry;
  switch (backend.kind) {
    case "code":
      if (backend.isolatedMemoryMb === undefined) return load(backend.code);
      return new Raw(`isolated(${literal(sourceOf(entry))}, ${backend.isolatedMemoryMb})`);
    case "planned": {
      const modules = Object.keys(backend.modules ?? {}).map((name) => [name, new Raw(name)]);
      const where = backend.folder === undefined ? undefined : homeOf(slug);
      return new Raw(`${backend.name}(${literal({ ...Object.fromEntries(modules), ...backend.plan, where })})`);
    }
    case "text":
      return new Raw(`async () => () => ${literal(backend.text)}`);
    default:
      return prebuilt(slug);
  }
}
