import path from "node:path";
import { toPosix } from "toolwright/internal/compiler";
import { camelCase } from "../model/identifiers.js";
import type { Code } from "../model/model.js";
import type { OutputFile } from "../shared/files.js";
import { quote, specifier } from "./code.js";
import {
  constant,
  exportDefault,
  exportOf,
  importNames,
  importTypes,
  printFile,
  type Statement,
} from "./structures.js";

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
    const typeNames = isTyped ? functions.map((code) => code.typeName!) : [];
    const imports = [importNames("toolwright/runtime", ["ToolError"]), importTypes(types, typeNames)];
    return { path: toPosix(path.relative(projectDir, file)), text: printFile([imports, ...functions.map(stubOf)]) };
  });
}

function stubOf({ exportName, typeName, role, isTyped, parameters = "_input, _ctx" }: Code): Statement[] {
  const isReserved = RESERVED_WORD.test(exportName);
  // The type's name is never a reserved word, as a tool's may be.
  const name = isReserved ? camelCase(typeName!) : exportName;
  const failure = `throw new ToolError(${quote(`The ${role} is not implemented.`)}, { code: "not-implemented" });`;
  const declaration = constant(
    {
      name,
      type: isTyped ? typeName : undefined,
      initializer: (writer) => writer.write(`async (${parameters}) => `).inlineBlock(() => writer.write(failure)),
    },
    { isExported: !isReserved },
  );
  if (!isReserved) return [declaration];
  return [
    declaration,
    exportName === "default" ? exportDefault(name) : exportOf({ namedExports: [{ name, alias: exportName }] }),
  ];
}
