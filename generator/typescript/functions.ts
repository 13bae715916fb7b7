// Finds the function behind an export, and what it does with its parameters. Importing this loads ts-morph.
import { ts } from "ts-morph";

export type Implementation = ts.FunctionDeclaration | ts.FunctionExpression | ts.ArrowFunction | ts.MethodDeclaration;

/** A part of a parameter, such as `input.box.id`. */
export interface Use {
  parameter: number;
  path: string[];
}

export function isImplementation(node: ts.Node): node is Implementation {
  return (
    ts.isFunctionDeclaration(node) ||
    ts.isFunctionExpression(node) ||
    ts.isArrowFunction(node) ||
    ts.isMethodDeclaration(node)
  );
}

/** The function or expression that gives a symbol its value. A cast ends the search, since the author vouches for it. */
export function valueOf(checker: ts.TypeChecker, symbol: ts.Symbol): ts.Node | undefined {
  const seen = new Set<ts.Node>();
  const ofSymbol = (named: ts.Symbol | undefined): ts.Node | undefined => {
    const target = named && named.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(named) : named;
    const declaration = target?.declarations?.find((each) => isImplementation(each) && each.body);
    return declaration ?? target?.valueDeclaration;
  };
  const next = (node: ts.Node): ts.Node | undefined => {
    if (ts.isExportAssignment(node) || ts.isParenthesizedExpression(node) || ts.isSatisfiesExpression(node))
      return node.expression;
    if (ts.isVariableDeclaration(node) || ts.isPropertyAssignment(node)) return node.initializer;
    if (ts.isShorthandPropertyAssignment(node)) return ofSymbol(checker.getShorthandAssignmentValueSymbol(node));
    if (isAssignment(node)) return node.right;
    if (isAssignment(node.parent) && node.parent.left === node) return node.parent.right;
    const named = ts.isIdentifier(node) ? ofSymbol(checker.getSymbolAtLocation(node)) : undefined;
    return named?.getSourceFile().isDeclarationFile ? undefined : named;
  };
  let value = ofSymbol(symbol);
  for (let inner = value; inner && !seen.has(inner) && !ts.isSourceFile(inner); inner = next(inner))
    seen.add((value = inner));
  return value;
}

function isAssignment(node: ts.Node): node is ts.BinaryExpression {
  return ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.EqualsToken;
}

export function eachNode(root: ts.Node, visit: (node: ts.Node) => void): void {
  visit(root);
  root.forEachChild((child) => eachNode(child, visit));
}

/** Each expression that it may return, or the statement where that has none. */
export function returnsOf({ body }: Implementation): ts.Node[] {
  const branches = (node: ts.Expression): ts.Node[] => {
    if (ts.isParenthesizedExpression(node)) return branches(node.expression);
    return ts.isConditionalExpression(node) ? [node.whenTrue, node.whenFalse].flatMap(branches) : [node];
  };
  const found: ts.Node[] = [];
  const visit = (node: ts.Node): void => {
    if (ts.isReturnStatement(node)) found.push(...(node.expression ? branches(node.expression) : [node]));
    else if (!ts.isFunctionLike(node)) node.forEachChild(visit);
  };
  if (!body || ts.isBlock(body)) body?.forEachChild(visit);
  else found.push(...branches(body));
  return found;
}

/** The name of the member that `a.b`, `a["b"]` or `{ b }` reads. */
export function memberRead(node: ts.Node): ts.Identifier | ts.StringLiteralLike | undefined {
  const isBound = ts.isBindingElement(node) && ts.isObjectBindingPattern(node.parent) && !node.dotDotDotToken;
  const name = isBound
    ? (node.propertyName ?? node.name)
    : ts.isPropertyAccessExpression(node)
      ? node.name
      : ts.isElementAccessExpression(node) && ts.isStringLiteralLike(node.argumentExpression)
        ? node.argumentExpression
        : undefined;
  return name && (ts.isIdentifier(name) || ts.isStringLiteralLike(name)) ? name : undefined;
}

/** The part of a parameter that an expression or a binding stands for, through constants and destructuring. */
export function useOf(checker: ts.TypeChecker, owner: Implementation, start: ts.Node): Use | undefined {
  const path: string[] = [];
  const seen = new Set<ts.Node>();
  for (let node: ts.Node | undefined = start; node && !seen.has(node); ) {
    seen.add(node);
    if (ts.isParameter(node))
      return node.parent === owner && !node.dotDotDotToken
        ? { parameter: owner.parameters.indexOf(node), path }
        : undefined;
    const member = memberRead(node);
    if (member) {
      path.unshift(member.text);
      node = ts.isBindingElement(node) ? node.parent.parent : (node as ts.AccessExpression).expression;
    } else if (ts.isParenthesizedExpression(node) || ts.isNonNullExpression(node)) node = node.expression;
    else if (ts.isVariableDeclaration(node))
      node = node.parent.flags & ts.NodeFlags.Const && !node.type ? node.initializer : undefined;
    else if (ts.isShorthandPropertyAssignment(node))
      node = checker.getShorthandAssignmentValueSymbol(node)?.valueDeclaration;
    else if (!ts.isIdentifier(node)) return undefined;
    else if (ts.isShorthandPropertyAssignment(node.parent)) node = node.parent;
    else node = checker.getSymbolAtLocation(node)?.valueDeclaration;
  }
  return undefined;
}

/** Whether nothing says what the parameter is, so that the checker passes whatever is done with it. */
export function isUntyped(checker: ts.TypeChecker, owner: Implementation, index: number): boolean {
  const parameter = owner.parameters[index];
  if (!parameter) return false;
  if (checker.getTypeAtLocation(parameter).flags & ts.TypeFlags.Any) return true;
  return !parameter.type && !ts.getJSDocType(parameter) && !hasContext(checker, owner);
}

/** Whether the place where it stands gives it a type, as `const run: Handler = ...` does. */
export function hasContext(checker: ts.TypeChecker, owner: Implementation): boolean {
  const context = ts.isExpression(owner) ? checker.getContextualType(owner) : undefined;
  const isOwn = context?.getCallSignatures()[0]?.declaration === owner;
  return (context !== undefined && context.getCallSignatures().length > 0 && !isOwn) || !!ts.getJSDocTypeTag(owner);
}
