import { notice, type OutputFile } from "../shared/files.js";
import { codeFile, RUNTIME_TYPES } from "./code.js";

/** The committed face of the machine code, which git ignores. */
export function emitDeclarations(): OutputFile[] {
  const defaultOf = (type: string): string => `declare const value: ${type};\nexport default value;`;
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
    { path: "generated/.gitignore", text: `# ${notice()}\n/validators/*.mjs\n/prebuilt/*.mjs\n` },
  ];
}
