import path from "node:path";
import { toPosix } from "toolwright/internal/compiler";
import { camelCase } from "../model/identifiers.js";
import type { Code } from "../model/model.js";
import type { OutputFile } from "../shared/files.js";
import { literal, namedImport, specifier } from "./code.js";

const RESERVED_WORD =
  /^(arguments|await|break|case|catch|class|const|continue|debugger|default|delete|do|else|enum|eval|export|extends|false|finally|for|function|if|implements|import|in|instanceof|interface|let|new|null|package|private|protected|public|return|static|super|switch|this|throw|true|try|typeof|var|void|while|with|yield)$/;

/** A typed starting point for each missing file. It belongs to the author from then on, so it carries no notice. */
export function emitStubs(projectDir: string, missing: readonly Code[]): OutputFile[] {
  const files = new Map<string, Map<string, Code>>();
  for (const code of missing) files.set(code.file, (files.get(code.file) ?? new Map()).set(code.exportName, code));
  return Array.from(files, ([file, byExport]) => {
    const functions = [...byExport.values()];
    const { isTyped } = functions[0]!;
    const types = specifier(path.dirname(file), path.join(projectDir, "generated/types.ts"));
    const imports = [
      'import { ToolError } from "toolwright/runtime";',
      isTyped &&
        namedImport(
          functions.map((code) => code.typeName!),
          types,
        ),
    ];
    const parts = [imports.filter(Boolean).join("\n"), ...functions.map(stubOf)];
    return { path: toPosix(path.relative(projectDir, file)), text: `${parts.join("\n\n")}\n` };
  });
}

function stubOf({ exportName, typeName, role, isTyped, parameters = "_input, _ctx" }: Code): string {
  const isReserved = RESERVED_WORD.test(exportName);
  // The type's name is never a reserved word, as a tool's may be.
  const name = isReserved ? camelCase(typeName!) : exportName;
  const declaration = `const ${name}${isTyped ? `: ${typeName}` : ""} = async (${parameters}) => {
  throw new ToolError(${literal(`The ${role} is not implemented.`)}, { code: "not-implemented" });
};`;
  if (!isReserved) return `export ${declaration}`;
  return `${declaration}\nexport ${exportName === "default" ? `default ${name}` : `{ ${name} as ${exportName} }`};`;
}
