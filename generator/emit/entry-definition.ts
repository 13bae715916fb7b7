// What the runtime needs to call one tool, resource or prompt.
import path from "node:path";
import { hasPaths } from "../model/contracts.js";
import type { AnyEntry, Code, Model } from "../model/model.js";
import { code as expression, literal, quote, Raw, type Source } from "./code.js";
import { homeOf, loaderOf, MODULE_URL, machineCode, moduleUrl, prebuilt } from "./loaders.js";
import { checkedValue } from "./schemas-module.js";
import { importNames, importOf, type Statement } from "./structures.js";
import { validatorName } from "./validators.js";

export interface EntryDefinition {
  /** Of the runtime's backends. */
  backendImports: (Statement | undefined)[];
  /** Of other generated modules. */
  ownImports: (Statement | undefined)[];
  /** What `value` needs declared before it. */
  preamble: Statement | undefined;
  value: Source;
  /** For a tool that runs in its own process. */
  isolate: Source | undefined;
}

export function defineEntry(model: Model, entry: AnyEntry): EntryDefinition {
  const { kind, backend } = entry;
  const load = (code: Code): Raw => loaderOf(model, code);
  const schemas = new Set<string>();
  const output = kind === "tool" && entry.output ? checkedValue(model, entry.output, "output", schemas) : undefined;
  const setups =
    entry.setups.length > 0 ? entry.setups.map((code) => ({ owner: code.owner, load: load(code) })) : undefined;
  const satisfying = ({ code }: Raw): Raw =>
    new Raw(expression`(${code}) satisfies () => Promise<${entry.identifier}Handler>`);
  const isolate = isIsolated(backend) && { output, setups, handler: satisfying(load(backend.code)) };
  const definition = {
    description: kind === "prompt" ? entry.description : undefined,
    mimeType: kind === "resource" ? entry.mimeType : undefined,
    meta: kind === "resource" && entry.ui ? { ui: entry.ui } : undefined,
    input: checkedValue(model, entry.input, "input", schemas),
    hasDefaults: model.definitions.hasDefaults(entry.input.declared) || undefined,
    hasPaths: hasPaths(entry.input) || undefined,
    takesBigIntegers: backend.kind === "planned" || undefined,
    ...(kind === "tool" && {
      output,
      wrapsOutput: entry.wrapsOutput || undefined,
      outputFile: entry.outputFile || undefined,
      fieldAliases: entry.fieldAliases,
    }),
    timeout: entry.timeout,
    validators: machineCode(`validators/${validatorName(entry)}`),
    owner: entry.owner,
    setups: isolate ? undefined : setups,
    handler: handlerOf(entry, load),
    complete: kind !== "tool" && entry.complete ? load(entry.complete) : undefined,
  };
  const code = [backend.kind === "code" && backend.code, kind !== "tool" && entry.complete, ...entry.setups];
  const planned = backend.kind === "planned" ? backend : undefined;
  const usesPrebuilt =
    code.some((each) => each && !each.isTyped) ||
    backend.kind === "file" ||
    backend.kind === "template" ||
    planned?.folder !== undefined;
  return {
    backendImports: [
      importNames("toolwright/internal/isolate", isolate ? ["isolated", "isolateEntry"] : []),
      importNames("toolwright/internal/backends", planned ? [planned.name] : []),
    ],
    ownImports: [
      ...Object.entries(planned?.modules ?? {}).map(([name, slug]) =>
        importOf(`../${slug}.js`, { defaultImport: name }),
      ),
      importNames("../prebuilt/index.mjs", usesPrebuilt ? ["prebuilt"] : []),
      importNames("../schemas.js", schemas),
    ],
    preamble: isolate || planned?.folder !== undefined ? moduleUrl() : undefined,
    value: literal(definition),
    isolate: isolate ? expression`isolateEntry(${literal(isolate)})` : undefined,
  };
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
  return { url: new Raw(MODULE_URL), slug: path.basename(entry.slug), copy };
}

function handlerOf(entry: AnyEntry, load: (code: Code) => Raw): Raw {
  const { backend, slug } = entry;
  switch (backend.kind) {
    case "code":
      if (backend.isolatedMemoryMb === undefined) return load(backend.code);
      return new Raw(expression`isolated(${literal(sourceOf(entry))}, ${literal(backend.isolatedMemoryMb)})`);
    case "planned": {
      const modules = Object.keys(backend.modules ?? {}).map((name) => [name, new Raw(name)]);
      const where = backend.folder === undefined ? undefined : homeOf(slug);
      return new Raw(
        expression`${backend.name}(${literal({ ...Object.fromEntries(modules), ...backend.plan, where })})`,
      );
    }
    case "text":
      return new Raw(`async () => () => ${quote(backend.text)}`);
    default:
      return prebuilt(slug);
  }
}
