// Ajv's standalone code: a file for each entry, named by its schemas, so that an unchanged one is not compiled again.
import type { SchemaObject } from "toolwright/internal/compiler";
import { type AnyEntry, entriesOf, type Model } from "../model/model.js";
import { standaloneCode } from "../model/validation.js";
import { contentHash, notice, type OutputFile } from "../output/files.js";

export const VALIDATORS_DIR = "generated/validators";

export interface ValidatorSources {
  /** An expression for the `require` of Ajv's code. */
  support: string;
  /** The text of a file as an earlier run made it, or else as `make` does. */
  reuse: (path: string, make: () => string) => string;
}

export interface Validators {
  files: OutputFile[];
  /** Those that a server loads at first use, by name. */
  chunks: Map<string, string>;
  nameOf: Map<AnyEntry, string>;
  /** An expression that needs nothing else. */
  ofSettings: string;
}

export function emitValidators(model: Model, { support, reuse }: ValidatorSources): Validators {
  const supportName = `support-${contentHash(support)}.mjs`;
  const codeOf = (schema: SchemaObject): string =>
    `((module) => {${standaloneCode(schema)}\nreturn module.exports; })({})`;
  const moduleOf = (value: string): string => {
    const imports = needsSupport(value) ? `import require from "./${supportName}";\n` : "";
    return `// ${notice()}\n${imports}export default ${value};\n`;
  };

  const chunks = new Map([[supportName, `// ${notice()}\nexport default ${support};\n`]]);
  const nameOf = new Map<AnyEntry, string>();
  for (const entry of entriesOf(model)) {
    const [input, output] = [entry.input.checked, entry.kind === "tool" ? entry.output?.checked : undefined];
    const name = `validate-${contentHash(JSON.stringify([supportName, input, output]))}.mjs`;
    const compile = (): string =>
      moduleOf(`{\ninput: ${codeOf(input)},\n${output ? `output: ${codeOf(output)},\n` : ""}}`);
    if (!chunks.has(name)) chunks.set(name, reuse(`${VALIDATORS_DIR}/${name}`, compile));
    nameOf.set(entry, name);
  }
  const loaders = Array.from(nameOf, ([{ slug }, name]) => `  ${JSON.stringify(slug)}: () => import("./${name}"),\n`);
  const settings = codeOf(settingsSchema(model));
  const texts = new Map(chunks)
    .set(
      "index.mjs",
      `// ${notice()}\nconst loaders = {\n${loaders.join("")}};\nexport const validators = (entry) => loaders[entry];\n`,
    )
    .set("settings.mjs", moduleOf(settings));
  return {
    files: Array.from(texts, ([name, text]) => ({ path: `${VALIDATORS_DIR}/${name}`, text })),
    chunks,
    nameOf,
    ofSettings: needsSupport(settings) ? `((require) => ${settings})(${support})` : settings,
  };
}

function needsSupport(code: string): boolean {
  return code.includes('require("');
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
