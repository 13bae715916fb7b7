// Ajv's standalone code: a file for each entry, named by its schemas, so that an unchanged one is not compiled again.
import standalone from "ajv/dist/standalone/index.js";
import type { SchemaObject } from "toolwright/internal/compiler";
import { entriesOf, type Model } from "../model/model.js";
import { Validation } from "../model/validation.js";
import { contentHash, notice, type OutputFile } from "../output/files.js";

export const VALIDATORS_DIR = "generated/validators";

export interface ValidatorSources {
  /** `runtime/internal/validation.ts`, bundled. */
  support: string;
  /** Changes whenever the same schema might compile to other code. */
  compilerVersion: string;
  /** The text that an earlier run left at a path. */
  earlier: (path: string) => string | undefined;
}

export function emitValidators(model: Model, { support, compilerVersion, earlier }: ValidatorSources): OutputFile[] {
  const validation = new Validation();
  const supportName = `support-${contentHash(support)}.mjs`;
  const texts = new Map([[supportName, support]]);
  const codeOf = (schema: SchemaObject): string => {
    const { ajv, validate } = validation.compile(schema);
    return `((module) => {${standalone.default(ajv, validate)}\nreturn module.exports; })({})`;
  };
  const moduleOf = (value: string): string => {
    const imports = value.includes('require("') ? `import { helper as require } from "./${supportName}";\n` : "";
    return `// ${notice()}\n${imports}export default ${value};\n`;
  };

  const loaders = entriesOf(model).map((entry) => {
    const [input, output] = [entry.input.checked, entry.kind === "tool" ? entry.output?.checked : undefined];
    const name = `validate-${contentHash(JSON.stringify([compilerVersion, supportName, input, output]))}.mjs`;
    const compile = (): string =>
      moduleOf(`{\ninput: ${codeOf(input)},\n${output ? `output: ${codeOf(output)},\n` : ""}}`);
    if (!texts.has(name)) texts.set(name, earlier(`${VALIDATORS_DIR}/${name}`) ?? compile());
    return `  ${JSON.stringify(entry.slug)}: () => import("./${name}"),\n`;
  });
  texts.set(
    "index.mjs",
    `// ${notice()}\nconst loaders = {\n${loaders.join("")}};\nexport const validators = (entry) => loaders[entry];\n`,
  );
  texts.set("settings.mjs", moduleOf(codeOf(settingsSchema(model))));
  return Array.from(texts, ([name, text]) => ({ path: `${VALIDATORS_DIR}/${name}`, text }));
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
