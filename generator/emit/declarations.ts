import path from "node:path";
import type { Model } from "../model/model.js";
import { notice, type OutputFile } from "../shared/files.js";
import { codeFile, literal, RUNTIME_TYPES, specifier } from "./code.js";

export const STANDALONE_DIR = "generated/standalone";

/** The committed face of the machine code, which git ignores. */
export function emitDeclarations(model: Model): OutputFile[] {
  const declarations = {
    "validators/settings": defaultOf("toolwright.Validator"),
    "prebuilt/index": "export function prebuilt<Loaded>(name: string): () => Promise<Loaded>;",
    "prebuilt/listing": defaultOf("toolwright.Listing"),
    "prebuilt/commands": defaultOf("toolwright.CommandTable"),
    "prebuilt/catalog": defaultOf("unknown"),
    "prebuilt/site": defaultOf("{ [name: string]: string }"),
    "prebuilt/static": defaultOf("{ [path: string]: toolwright.Lazy<toolwright.EmbeddedFile> }"),
  };
  return [
    ...Object.entries(declarations).map(([name, code]) =>
      codeFile(`generated/${name}.d.mts`, undefined, [RUNTIME_TYPES], [code]),
    ),
    ...declareStandalone(model),
    { path: "generated/.gitignore", text: `# ${notice()}\n/validators/*.mjs\n/prebuilt/*.mjs\n` },
  ];
}

function declareStandalone({ projectDir, standalone }: Model): OutputFile[] {
  if (standalone.length === 0) return [];
  const declarations = standalone.map(({ name, kind, file }) => {
    const source = literal(specifier(path.join(projectDir, STANDALONE_DIR), file));
    const type =
      kind === "in-page"
        ? `import("toolwright/internal/standalone").PageFunctions<typeof import(${source})>`
        : "() => Promise<string>";
    return codeFile(`${STANDALONE_DIR}/${name}.d.mts`, "handlers/", [], [defaultOf(type)]);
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

function defaultOf(type: string): string {
  return `declare const value: ${type};\nexport default value;`;
}
