// Ajv's standalone code: a module for each entry, which is not compiled again while its schemas stay the same.
import type { SchemaObject } from "toolwright/internal/compiler";
import { standaloneCode } from "../model/ajv.js";
import { type AnyEntry, entriesOf, type Model } from "../model/model.js";
import type { Cache } from "../shared/cache.js";
import { type Content, contentHash, fileOf, notice, type OutputFile } from "../shared/files.js";
import { AFRESH, type Reuse } from "./reuse.js";
import { startCompiling } from "./validator-code.js";

export const VALIDATORS_DIR = "generated/validators";

/** In entries to compile. A small build does not repay the start of a thread. */
const LEAST_FOR_THREAD = 300;

export interface ValidatorSources {
  /** An expression for the `require` of Ajv's code. */
  support: string;
  cache?: Cache;
  reuse?: Reuse;
}

export interface Validators extends Disposable {
  /** The settings' validator, and the helpers of all. */
  shared: OutputFile[];
  /** From the name of each entry's module to a name that its schemas decide. */
  chunkNames: Map<string, string>;
  /** The entries' modules, and the same texts by their chunks' names. */
  finish(): Promise<{ files: OutputFile[]; chunks: Map<string, Content> }>;
}

export function validatorName({ slug }: AnyEntry): string {
  return `validate-${slug.replace("/", "-")}.mjs`;
}

/** In a large project the work begins on another thread, while the caller emits and bundles the rest. */
export function planValidators(model: Model, { support, cache, reuse = AFRESH }: ValidatorSources): Validators {
  const supportName = `support-${contentHash(support)}.mjs`;
  const supportText = `// ${notice()}\nexport default ${support};\n`;
  const moduleOf = (value: string): string => {
    const imports = value.includes('require("') ? `import require from "./${supportName}";\n` : "";
    return `// ${notice()}\n${imports}export default ${value};\n`;
  };

  const chunkNames = new Map<string, string>();
  const chunks = new Map<string, Content>([[supportName, { text: supportText }]]);
  const missing = new Map<string, SchemaObject[]>();
  for (const entry of entriesOf(model)) {
    const schemas = [entry.input.checked, ...(entry.kind === "tool" && entry.output ? [entry.output.checked] : [])];
    const chunk = reuse.ofEntry(
      entry,
      "validator",
      () => `validate-${contentHash(JSON.stringify([supportName, schemas]))}.mjs`,
    );
    chunkNames.set(validatorName(entry), chunk);
    if (chunks.has(chunk) || missing.has(chunk)) continue;
    const earlier = cache?.takeFile(chunk, pathOf(validatorName(entry)));
    if (earlier === undefined) missing.set(chunk, schemas);
    else chunks.set(chunk, earlier);
  }
  const schema = settingsSchema(model);
  const settings = reuse.ofData(schema, "settings", () => moduleOf(expressionOf(standaloneCode(schema))));
  const compilation = startCompiling([...missing.values()].flat(), missing.size >= LEAST_FOR_THREAD);
  return {
    ...compilation,
    shared: [
      { path: pathOf(supportName), text: supportText },
      { path: pathOf("settings.mjs"), text: settings },
    ],
    chunkNames,
    async finish() {
      const codes = await compilation.finish();
      let next = 0;
      for (const [chunk, schemas] of missing) {
        const own = codes.slice(next, (next += schemas.length));
        const memberOf = (code: string, index: number): string =>
          `${index === 0 ? "input" : "output"}: ${expressionOf(code)},\n`;
        // Validators are most of the output, so their text is not kept beside their code.
        chunks.set(chunk, {
          get text() {
            return moduleOf(`{\n${own.map(memberOf).join("")}}`);
          },
        });
        cache?.keepFile(chunk, chunks.get(chunk)!);
      }
      const files = Array.from(chunkNames, ([name, chunk]) => fileOf(pathOf(name), chunks.get(chunk)!));
      return { files, chunks };
    },
  };
}

function expressionOf(code: string): string {
  return `((module) => {${code}\nreturn module.exports; })({})`;
}

function pathOf(name: string): string {
  return `${VALIDATORS_DIR}/${name}`;
}

function settingsSchema({ settings }: Model): SchemaObject {
  const schemas = settings.map(
    ({
      name,
      contract: {
        checked: { $defs, ...schema },
      },
    }) => ({ name, schema, $defs }),
  );
  return {
    properties: Object.fromEntries(schemas.map(({ name, schema }) => [name, schema])),
    $defs: Object.assign({}, ...schemas.map(({ $defs }) => $defs)),
  };
}
