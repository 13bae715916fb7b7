import path from "node:path";
import type { Model } from "../model/model.js";
import { notice, type OutputFile } from "../shared/files.js";
import { quote, specifier } from "./code.js";
import { constant, exportDefault, functionOf, importRuntimeTypes, printModule, type Statement } from "./structures.js";

export const STANDALONE_DIR = "generated/standalone";

/** The committed face of the machine code, which git ignores. */
export function emitDeclarations(model: Model): OutputFile[] {
  const declarations = {
    "validators/settings": defaultOf("toolwright.Validator"),
    "prebuilt/index": functionOf({
      hasDeclareKeyword: true,
      name: "prebuilt",
      typeParameters: ["Loaded"],
      parameters: [{ name: "name", type: "string" }],
      returnType: "() => Promise<Loaded>",
    }),
    "prebuilt/listing": defaultOf("toolwright.Listing"),
    "prebuilt/commands": defaultOf("toolwright.CommandTable"),
    "prebuilt/catalog": defaultOf("unknown"),
    "prebuilt/site": defaultOf("{ [name: string]: string }"),
    "prebuilt/static": defaultOf("{ [path: string]: toolwright.Lazy<toolwright.EmbeddedFile> }"),
  };
  return [
    ...Object.entries(declarations).map(([name, code]) => ({
      path: `generated/${name}.d.mts`,
      text: printModule(undefined, [importRuntimeTypes(), code]),
    })),
    ...declareStandalone(model),
    { path: "generated/.gitignore", text: `# ${notice()}\n/validators/*.mjs\n/prebuilt/*.mjs\n` },
  ];
}

function declareStandalone({ projectDir, standalone }: Model): OutputFile[] {
  if (standalone.length === 0) return [];
  const declarations = standalone.map(({ name, kind, file }) => {
    const source = quote(specifier(path.join(projectDir, STANDALONE_DIR), file));
    const type =
      kind === "in-page"
        ? `import("toolwright/internal/standalone").PageFunctions<typeof import(${source})>`
        : "() => Promise<string>";
    return { path: `${STANDALONE_DIR}/${name}.d.mts`, text: printModule("handlers/", [defaultOf(type)]) };
  });
  return [
    ...declarations,
    { path: `${STANDALONE_DIR}/.gitignore`, text: `# ${notice()}\n*.mjs\n` },
    {
      path: `${STANDALONE_DIR}/.npmignore`,
      text: `# ${notice()}\n# A package's handlers need what .gitignore lists.\n`,
    },
  ];
}

function defaultOf(type: string): Statement[] {
  return [constant({ name: "value", type }, { isExported: false, hasDeclareKeyword: true }), exportDefault("value")];
}
