// Ajv's standalone code: a file for each entry, named by its schemas, so that an unchanged one is not compiled again.
import type { SchemaObject } from "toolwright/internal/compiler";
import { type AnyEntry, entriesOf, type Model } from "../model/model.js";
import type { Cache } from "../shared/cache.js";
import { contentHash, notice, type OutputFile } from "../shared/files.js";
import { validatorCode } from "./validator-code.js";

export const VALIDATORS_DIR = "generated/validators";

/** In entries. A small build does not repay the start of a thread. */
const LEAST_FOR_THREAD = 300;

export interface ValidatorSources {
  /** An expression for the `require` of Ajv's code. */
  support: string;
  cache?: Cache;
}

export interface Validators {
  files: OutputFile[];
  /** Those that a server loads at first use, by name. */
  chunks: Map<string, string>;
  nameOf: Map<AnyEntry, string>;
  /** An expression that needs nothing else. */
  ofSettings: string;
}

/** In a large project the work goes on in another thread, while the caller emits the rest. */
export async function emitValidators(model: Model, { support, cache }: ValidatorSources): Promise<Validators> {
  const supportName = `support-${contentHash(support)}.mjs`;
  const moduleOf = (value: string): string => {
    const imports = needsSupport(value) ? `import require from "./${supportName}";\n` : "";
    return `// ${notice()}\n${imports}export default ${value};\n`;
  };

  const nameOf = new Map<AnyEntry, string>();
  const schemasByName = new Map<string, SchemaObject[]>();
  for (const entry of entriesOf(model)) {
    const schemas = [entry.input.checked, ...(entry.kind === "tool" && entry.output ? [entry.output.checked] : [])];
    const name = `validate-${contentHash(JSON.stringify([supportName, schemas]))}.mjs`;
    nameOf.set(entry, name);
    schemasByName.set(name, schemas);
  }
  const earlier = new Map(Array.from(schemasByName.keys(), (name) => [name, cache?.takeFile(pathOf(name))]));
  const missing = [...schemasByName].flatMap(([name, schemas]) => (earlier.get(name) === undefined ? schemas : []));
  const wanted = [...missing, settingsSchema(model)];
  const codes = await validatorCode(wanted, nameOf.size >= LEAST_FOR_THREAD);
  const expressions = codes.map((code) => `((module) => {${code}\nreturn module.exports; })({})`);
  const settings = expressions.pop()!;

  const chunks = new Map([[supportName, `// ${notice()}\nexport default ${support};\n`]]);
  let next = 0;
  for (const [name, schemas] of schemasByName) {
    let text = earlier.get(name);
    if (text === undefined) {
      const members = schemas.map((_, index) => `${index === 0 ? "input" : "output"}: ${expressions[next++]},\n`);
      text = moduleOf(`{\n${members.join("")}}`);
      cache?.keepFile(pathOf(name), text);
    }
    chunks.set(name, text);
  }
  const loaders = Array.from(nameOf, ([{ slug }, name]) => `  ${JSON.stringify(slug)}: () => import("./${name}"),\n`);
  const texts = new Map(chunks)
    .set(
      "index.mjs",
      `// ${notice()}\nconst loaders = {\n${loaders.join("")}};\nexport const validators = (entry) => loaders[entry];\n`,
    )
    .set("settings.mjs", moduleOf(settings));
  return {
    files: Array.from(texts, ([name, text]) => ({ path: pathOf(name), text })),
    chunks,
    nameOf,
    ofSettings: needsSupport(settings) ? `((require) => ${settings})(${support})` : settings,
  };
}

function pathOf(name: string): string {
  return `${VALIDATORS_DIR}/${name}`;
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
