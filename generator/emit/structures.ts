// The statements of generated modules, as ts-morph structures.
import type * as ts from "ts-morph";
import { notice } from "../shared/files.js";
import { loadTsMorph } from "../typescript/library.js";
import { isShort, list, type Source, withoutHangingIndent, write } from "./code.js";

export type Statement = ts.StatementStructures;
type Details<Structure> = Omit<Structure, "kind">;

/** Statements that stand together, or one alone. */
export type Paragraph = Statement | readonly (Statement | false | undefined)[] | false | undefined;

/** A generated module: its notice and imports, then its other paragraphs. */
export function printModule(source: string | undefined, paragraphs: readonly Paragraph[]): string {
  return `// ${notice(source)}\n${printFile(paragraphs)}`;
}

export function printFile(paragraphs: readonly Paragraph[]): string {
  const { printStructure, StructureKind } = loadTsMorph();
  const statements = paragraphs
    .map((paragraph) => [paragraph].flat().filter((statement) => typeof statement === "object"))
    .filter((paragraph) => paragraph.length > 0)
    .flatMap((paragraph, index) => [index === 0 ? withoutHangingIndent : blankLine, ...paragraph]);
  return printStructure({ kind: StructureKind.SourceFile, statements }, { indentNumberOfSpaces: 2 });
}

function blankLine(writer: ts.CodeBlockWriter): void {
  writer.blankLineIfLastNot();
}

export function importOf(moduleSpecifier: string, details: Partial<ts.ImportDeclarationStructure>): Statement {
  return { ...details, kind: loadTsMorph().StructureKind.ImportDeclaration, moduleSpecifier };
}

/** Nothing, if there are no names. */
export function importNames(from: string, names: Iterable<string>, isTypeOnly = false): Statement | undefined {
  const sorted = [...new Set(names)].toSorted();
  if (sorted.length === 0) return undefined;
  // The printer indents all lines of a name but the first.
  const lines = `\n${sorted.join(",\n")},\n`;
  return importOf(from, { isTypeOnly, namedImports: isShort(sorted) ? sorted : [lines] });
}

export function importTypes(from: string, names: Iterable<string>): Statement | undefined {
  return importNames(from, names, true);
}

export function importRuntimeTypes(): Statement {
  return importOf("toolwright/internal/server", { isTypeOnly: true, namespaceImport: "toolwright" });
}

export function exportOf(details: Details<ts.ExportDeclarationStructure>): Statement {
  return { ...details, kind: loadTsMorph().StructureKind.ExportDeclaration };
}

export function exportDefault(value: Source, docs?: string[]): Statement {
  const expression: ts.WriterFunction = (writer) => write(writer.queueIndentationLevel(0), value);
  return { kind: loadTsMorph().StructureKind.ExportAssignment, isExportEquals: false, docs, expression };
}

export function constant(
  declaration: Details<ts.VariableDeclarationStructure>,
  details?: Partial<Details<ts.VariableStatementStructure>>,
): Statement {
  const { StructureKind, VariableDeclarationKind } = loadTsMorph();
  const declarationKind = VariableDeclarationKind.Const;
  return {
    kind: StructureKind.VariableStatement,
    isExported: true,
    declarationKind,
    declarations: [declaration],
    ...details,
  };
}

export function typeAlias(name: string, type: Source, docs?: string[]): Statement {
  return { kind: loadTsMorph().StructureKind.TypeAlias, isExported: true, name, type, docs };
}

export function interfaceOf(details: Details<ts.InterfaceDeclarationStructure>): Statement {
  return { kind: loadTsMorph().StructureKind.Interface, isExported: true, ...details };
}

export function functionOf(details: Details<ts.FunctionDeclarationStructure>): Statement {
  return { kind: loadTsMorph().StructureKind.Function, isExported: true, ...details };
}

export function objectType(members: ts.TypeElementMemberedNodeStructure): ts.WriterFunction {
  return (writer) => {
    withoutHangingIndent(writer);
    loadTsMorph().Writers.objectType(members)(writer);
  };
}

/** Of two types or more. */
export function combinedType(operator: "|" | "&", [first, second, ...others]: readonly Source[]): ts.WriterFunction {
  return loadTsMorph().Writers[operator === "|" ? "unionType" : "intersectionType"](first!, second!, ...others);
}

/** An argument a line. */
export function genericType(name: string, typeArguments: readonly Source[]): ts.WriterFunction {
  return list(`${name}<`, typeArguments, ">", "");
}
