// The part of a rename that is in the project's TypeScript and JavaScript. Importing this loads ts-morph.
import path from "node:path";
import { isInside, toPosix } from "toolwright/internal/compiler";
import { ts } from "ts-morph";
import { clientTypeNames } from "../../emit/entry-module.js";
import { emitCode } from "../../emit/index.js";
import type { Tool } from "../../model/model.js";
import { PACKAGE_ROOT } from "../../shared/package-root.js";
import { shownPath } from "../../spec/source-file.js";
import {
  eachNode,
  type Implementation,
  isImplementation,
  isUntyped,
  memberRead,
  useOf,
  valueOf,
} from "../../typescript/functions.js";
import { exportOf, openProject, placeOfNode } from "../../typescript/project.js";
import { Refusal } from "./edits.js";
import type { Renaming } from "./renaming.js";

export class CodeEditor {
  readonly program: ts.Program;
  readonly #service: ts.LanguageService;
  readonly #checker: ts.TypeChecker;
  readonly #sources: ts.SourceFile[];

  constructor(
    private readonly renaming: Renaming,
    files: readonly string[],
  ) {
    const { model } = renaming;
    const project = openProject(model.projectDir, files, emitCode(model));
    this.#service = project.getLanguageService().compilerObject;
    this.program = this.#service.getProgram()!;
    this.#checker = this.program.getTypeChecker();
    this.#sources = this.program.getSourceFiles().filter(({ fileName }) => this.#isAuthors(fileName));
  }

  /** Renames types of generated/types.ts. */
  renameTypes(names: ReadonlyMap<string, string>): void {
    for (const [old, name] of names) {
      const symbol = this.#generated("types", old);
      const files = symbol ? this.#rename(symbol, name, false) : [];
      for (const source of names.has(name) ? [] : new Set(files)) {
        eachNode(source, (node) => {
          if (ts.isIdentifier(node) && node.text === name && !memberRead(node.parent))
            throw new Refusal(`The type ${old} would become ${name}, and ${this.#where(node)} already has that name.`);
        });
      }
    }
  }

  /** Renames a method of the typed client. */
  renameMethod(old: string, name: string): void {
    const method = this.#checker.getDeclaredTypeOfSymbol(this.#generated("client", "Tools")!).getProperty(old);
    if (method) this.#rename(method, name, true);
  }

  /** Points the imports of moved files at their new names. Each stays in its folder. */
  followMoves(moves: ReadonlyMap<string, string>): void {
    const stem = (file: string): string => path.parse(file).name;
    for (const source of moves.size > 0 ? this.#sources : []) {
      eachNode(source, (node) => {
        if (!ts.isStringLiteralLike(node)) return;
        const from = this.#importedBy(node);
        const to = from && moves.get(from);
        const index = to ? node.getText().lastIndexOf(stem(from), node.getText().lastIndexOf("/") + 1) : -1;
        if (to && index > 0) this.#replace(source, node.getStart() + index, stem(from).length, stem(to));
        else if (to) this.renaming.notes.push(`${this.#where(node)} imports the file that has moved.`);
      });
    }
  }

  /** Middleware and audit functions tell calls apart by `name`, which is never an alias. */
  renameToolName(old: string, name: string): void {
    const isCallName = (node: ts.Node): boolean => {
      const symbol = this.#checker.getSymbolAtLocation(node);
      const bound = symbol?.valueDeclaration;
      const member =
        bound && ts.isBindingElement(bound)
          ? this.#checker.getTypeAtLocation(bound.parent).getProperty(memberRead(bound)?.text ?? "")
          : symbol;
      const isOurs = (declaration: ts.Node): boolean =>
        isInside(path.join(PACKAGE_ROOT, "build"), path.resolve(declaration.getSourceFile().fileName));
      return member?.name === "name" && !!member.declarations?.some(isOurs);
    };
    for (const source of this.#sources.filter(({ text }) => text.includes(old))) {
      eachNode(source, (node) => {
        if (!ts.isStringLiteralLike(node) || node.text !== old) return;
        const { parent } = node;
        const other = ts.isCaseClause(parent)
          ? parent.parent.parent.expression
          : ts.isBinaryExpression(parent) && (parent.left === node ? parent.right : parent.left);
        if (other && isCallName(other)) this.#replace(source, node.getStart() + 1, old.length, name);
        else
          this.renaming.notes.push(
            `${this.#where(node)} has the text "${old}". Calls by that name still work, and are reported as "${name}".`,
          );
      });
    }
  }

  renameField(tool: Tool, old: string, name: string): void {
    const { model, notes } = this.renaming;
    const checker = this.#checker;
    const fieldsOf = (type: ts.Type): ts.Symbol[] =>
      type.isUnion() ? type.types.flatMap(fieldsOf) : [type.getProperty(old) ?? []].flat();
    for (const typeName of new Set([`${tool.identifier}Input`, clientTypeNames(model, tool).input]))
      for (const field of fieldsOf(checker.getDeclaredTypeOfSymbol(this.#generated("types", typeName)!)))
        this.#rename(field, name, true);
    if (tool.backend.kind !== "code") return;
    const { file, exportName, role } = tool.backend.code;
    const source = this.program.getSourceFile(toPosix(file));
    const symbol = source && exportOf(checker, source, exportName);
    const handler = symbol && valueOf(checker, symbol);
    if (!handler) return;
    const sharer = model.code.find(
      (each) => each.file === file && each.exportName === exportName && each.role !== role,
    );
    if (sharer) notes.push(`${this.#where(handler)} is also the ${sharer.role}, and has to take both names.`);
    else if (isImplementation(handler)) this.#renameInHandler(handler, old, name);
    else
      notes.push(
        `${this.#where(handler)} makes the handler, which now gets "${name}". Only uses of the generated type were renamed.`,
      );
  }

  /** For a handler whose input does not have the generated type. */
  #renameInHandler(handler: Implementation, old: string, name: string): void {
    const checker = this.#checker;
    const [input] = handler.parameters;
    if (!input) return;
    const hasNoType = isUntyped(checker, handler, 0);
    const field = hasNoType ? undefined : checker.getTypeAtLocation(input).getProperty(old);
    const stated = field?.declarations?.[0];
    if (stated && this.#isAuthors(stated.getSourceFile().fileName)) {
      if (this.#isOnlyFor(handler, stated)) this.#rename(field, name, true);
      else
        this.renaming.notes.push(
          `${this.#where(stated)} is in the type of the handler's input, and may have other uses. It is still "${old}".`,
        );
    }
    eachNode(handler, (node) => {
      const member = memberRead(node);
      const isRest = ts.isBindingElement(node) && node.dotDotDotToken !== undefined;
      const use =
        (member ?? (isRest || ts.isIdentifier(node)))
          ? useOf(checker, handler, isRest ? node.parent.parent : node)
          : undefined;
      if (use?.parameter !== 0) return;
      if (member && hasNoType && use.path.length === 1 && member.text === old) this.#renameAt(member, name, true);
      const { parent } = node;
      const isTakenApart =
        ts.isParameter(parent) || ts.isVariableDeclaration(parent) || memberRead(parent) !== undefined;
      const isNamed = isRest && node.parent.elements.some((element) => memberRead(element)?.text === old);
      if (use.path.length === 0 && (isRest ? !isNamed : !isTakenApart))
        this.renaming.notes.push(`${this.#where(node)} passes the input on whole, and that now has "${name}".`);
    });
  }

  /** A type that is used elsewhere too may be that of stored data. */
  #isOnlyFor(handler: Implementation, member: ts.Node): boolean {
    const named = ts.findAncestor(
      member,
      (node) =>
        ts.isInterfaceDeclaration(node) ||
        ts.isTypeAliasDeclaration(node) ||
        ts.isJSDocTypedefTag(node) ||
        ts.isClassLike(node),
    );
    const name = named && ts.getNameOfDeclaration(named);
    if (!name) return member.getSourceFile() === handler.getSourceFile();
    return (
      this.#service.findRenameLocations(name.getSourceFile().fileName, name.getStart(), false, false, {})?.length === 2
    );
  }

  /** Gives the files that changed. A member keeps its local name, as in `{ heading: title }`. */
  #rename(symbol: ts.Symbol, name: string, isMember: boolean): ts.SourceFile[] {
    const preferences = { providePrefixAndSuffixTextForRename: isMember };
    const locations = (symbol.declarations ?? []).flatMap((declaration) => {
      const node = ts.getNameOfDeclaration(declaration);
      const start = node && node.getStart() + Number(ts.isStringLiteralLike(node));
      return (
        (node && this.#service.findRenameLocations(node.getSourceFile().fileName, start!, false, false, preferences)) ??
        []
      );
    });
    return locations
      .filter(({ fileName }) => this.#isAuthors(fileName))
      .map(({ fileName, textSpan: { start, length } }) => {
        const source = this.program.getSourceFile(fileName)!;
        const node = tokenAt(source, start);
        if (node && (ts.isIdentifier(node) || ts.isStringLiteralLike(node))) this.#renameAt(node, name, isMember);
        else this.#replace(source, start, length, name);
        return source;
      });
  }

  #renameAt(node: ts.Identifier | ts.StringLiteralLike, name: string, isMember: boolean): void {
    const source = node.getSourceFile();
    const { parent } = node;
    const replace = (text: string, start = node.getStart()): void =>
      this.#replace(source, start, node.end - start, text);
    if (!ts.isIdentifier(node)) return replace(node.getText()[0] + name + node.getText()[0]);
    const key = /^[\w$]+$/.test(name) ? name : JSON.stringify(name);
    if (key !== name && ts.isPropertyAccessExpression(parent) && parent.name === node)
      return replace(`${parent.questionDotToken ? "?." : ""}[${key}]`, parent.expression.end);
    const isShorthand =
      ts.isShorthandPropertyAssignment(parent) || (ts.isBindingElement(parent) && !parent.propertyName);
    if (isMember && isShorthand) return replace(`${key}: ${node.text}`);
    // Renaming back gives the short form again.
    const local = ts.isBindingElement(parent)
      ? parent.name
      : ts.isPropertyAssignment(parent)
        ? parent.initializer
        : undefined;
    if (isMember && local && local !== node && ts.isIdentifier(local) && local.text === name)
      return this.#replace(source, node.getStart(), local.end - node.getStart(), name);
    replace(key);
  }

  #importedBy(specifier: ts.StringLiteralLike): string | undefined {
    const module = this.#checker.getSymbolAtLocation(specifier)?.valueDeclaration;
    if (module && ts.isSourceFile(module)) return path.resolve(module.fileName);
    // Such as the path that a test's mock is given.
    const isPath = ts.isCallExpression(specifier.parent) && /^\.\.?\/.*\.[jt]s$/.test(specifier.text);
    const folder = path.dirname(specifier.getSourceFile().fileName);
    return isPath ? path.resolve(folder, specifier.text.replace(/\.js$/, ".ts")) : undefined;
  }

  #generated(module: string, name: string): ts.Symbol | undefined {
    const file = path.join(this.renaming.model.projectDir, "generated", `${module}.ts`);
    return exportOf(this.#checker, this.program.getSourceFile(toPosix(file))!, name);
  }

  #isAuthors(fileName: string): boolean {
    const others = [path.join(this.renaming.model.projectDir, "generated"), path.join(PACKAGE_ROOT, "build")];
    const isPackage = /(^|\/)node_modules\//.test(shownPath(this.renaming.model.projectDir, fileName));
    return !isPackage && !others.some((folder) => isInside(folder, path.resolve(fileName)));
  }

  #replace({ fileName }: ts.SourceFile, start: number, length: number, text: string): void {
    this.renaming.edits.replace(path.resolve(fileName), start, start + length, text);
  }

  #where(node: ts.Node): string {
    const { file, line } = placeOfNode(this.renaming.model.projectDir, node);
    return `${file}:${line}`;
  }
}

/** Undefined inside a comment. */
function tokenAt(node: ts.Node, position: number): ts.Node | undefined {
  if (position < node.getStart() || position >= node.end) return undefined;
  return node.forEachChild((child) => tokenAt(child, position)) ?? node;
}
