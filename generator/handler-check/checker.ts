// Importing this loads ts-morph.
import path from "node:path";
import { isInside, toPosix } from "toolwright/internal/compiler";
import type { ts } from "ts-morph";
import { valueOf } from "../typescript/functions.js";
import { exportOf, openProject, placeOfNode } from "../typescript/project.js";
import { FunctionCheck } from "./function-check.js";
import type { Finding, Request } from "./request.js";

const PROBE = "generated/handler-check.ts";

export function findMisfits({ projectDir, generated, functions }: Request): Finding[] {
  const lines = [
    'import type * as runtime from "toolwright/runtime";',
    'import type * as types from "./types.js";',
    ...functions.map(({ type }, index) => `export type Wanted${index} = ${type};`),
  ];
  const files = functions.map(({ file }) => file);
  const project = openProject(projectDir, files, [...generated, { path: PROBE, text: lines.join("\n") }]);
  const program = project.getProgram().compilerObject;
  const checker = program.getTypeChecker();
  const probe = program.getSourceFile(toPosix(path.join(projectDir, PROBE)))!;
  const isGenerated = (type: ts.Type): boolean =>
    ((type.aliasSymbol ?? type.getSymbol())?.declarations ?? []).some((declaration) =>
      isInside(path.join(projectDir, "generated"), path.resolve(declaration.getSourceFile().fileName)),
    );
  return functions.flatMap(({ file, exportName, type }, index) => {
    const [wanted] = checker.getDeclaredTypeOfSymbol(exportOf(checker, probe, `Wanted${index}`)!).getCallSignatures();
    if (!wanted) throw new Error(`The generated types have no ${type}.`);
    const source = program.getSourceFile(toPosix(file));
    const symbol = source && exportOf(checker, source, exportName);
    const value = symbol && valueOf(checker, symbol);
    if (!value) return [];
    const faults = new FunctionCheck(program, value, wanted, isGenerated).faults();
    return faults.map(({ node, ...fault }) => ({ ...fault, index, place: placeOfNode(projectDir, node) }));
  });
}
