// A TypeScript type as JSON Schema. It asks the checker, so `Pick`, generics and inferred types need no code of their
// own.
import { type JsonObject, setOwn } from "toolwright/internal/compiler";
import type { ts } from "ts-morph";
import { annotate, BadTag } from "./doc-tags.js";
import { lib } from "./library.js";

/** A generic type may instantiate without end. */
const MAX_DEPTH = 100;
const MAX_PARTS = 50_000;

/** A part of a type that has no schema. */
export class Unfit extends Error {
  constructor(
    message: string,
    readonly node: ts.Node | undefined,
  ) {
    super(message);
  }
}

interface Position {
  path: string;
  /** The nearest declaration in the author's code. */
  node: ts.Node | undefined;
  depth: number;
}

/** Throws `Unfit`. */
export function schemaOfType(
  program: ts.Program,
  symbol: ts.Symbol,
  name: string,
  isGenerated: (file: ts.SourceFile) => boolean,
): JsonObject {
  return new TypeConverter(program, isGenerated).convert(symbol, name);
}

class TypeConverter {
  readonly #checker: ts.TypeChecker;
  readonly #references = new Map<ts.Type, string>();
  readonly #definitions: JsonObject = {};
  readonly #open = new Set<ts.Type>();
  readonly #names = new Set<string>();
  #parts = 0;

  constructor(
    private readonly program: ts.Program,
    private readonly isGenerated: (file: ts.SourceFile) => boolean,
  ) {
    this.#checker = program.getTypeChecker();
  }

  convert(symbol: ts.Symbol, name: string): JsonObject {
    const type = this.#checker.getDeclaredTypeOfSymbol(symbol);
    const node = symbol.declarations?.find((each) => !lib.isVariableDeclaration(each));
    const at = { path: name, node, depth: 0 };
    if (node && lib.getEffectiveTypeParameterDeclarations(node as ts.InterfaceDeclaration).length > 0)
      throw new Unfit(`${name} is generic. Export a type that gives it its arguments.`, node);
    this.#checkWritten(type, at);
    if (isStructure(type)) this.#references.set(type, "#");
    const schema = this.#annotated(this.#body(type, at), symbol);
    return Object.keys(this.#definitions).length > 0 ? { ...schema, $defs: this.#definitions } : schema;
  }

  /** A type with a name, or one that holds itself, is stated once and referred to. */
  #schema(type: ts.Type, at: Position): JsonObject {
    if (at.depth > MAX_DEPTH || ++this.#parts > MAX_PARTS)
      throw new Unfit(`${at.path.split(/[.[]/)[0]} is too large, or never ends.`, at.node);
    if (this.#references.has(type)) return { $ref: this.#references.get(type) };
    const symbol = this.#ownSymbol(type);
    if (this.#open.has(type)) return { $ref: this.#refer(type, "Part") };
    if (symbol && isStructure(type)) this.#refer(type, symbol.name);
    this.#open.add(type);
    const schema = this.#annotated(this.#body(type, { ...at, depth: at.depth + 1 }), symbol);
    this.#open.delete(type);
    const $ref = this.#references.get(type);
    if ($ref === undefined) return schema;
    setOwn(this.#definitions, $ref.slice("#/$defs/".length), schema);
    return { $ref };
  }

  #refer(type: ts.Type, wanted: string): string {
    const stem = wanted.replace(/\W/g, "_");
    let name = stem;
    for (let count = 2; this.#names.has(name); count++) name = `${stem}${count}`;
    this.#names.add(name);
    return this.#references.set(type, `#/$defs/${name}`).get(type)!;
  }

  /** The name that the author gave it. `Partial` and `Array` are the language's. */
  #ownSymbol(type: ts.Type): ts.Symbol | undefined {
    const symbol = type.aliasSymbol ?? type.getSymbol();
    const isNamed =
      symbol &&
      symbol.flags &
        (lib.SymbolFlags.TypeAlias | lib.SymbolFlags.Interface | lib.SymbolFlags.Class | lib.SymbolFlags.Enum);
    return isNamed && !this.#isBuiltIn(symbol) ? symbol : undefined;
  }

  #isBuiltIn({ declarations = [] }: ts.Symbol): boolean {
    return declarations.some((each) => /\/(typescript\/lib|@types\/node)\//.test(each.getSourceFile().fileName));
  }

  #body(type: ts.Type, at: Position): JsonObject {
    const checker = this.#checker;
    const { flags } = type;
    const refuse = (what: string, advice = ""): never => {
      throw new Unfit(`${at.path} is ${what}, which JSON cannot carry.${advice}`, at.node);
    };
    if ((type.aliasSymbol ?? type.getSymbol())?.declarations?.some((each) => this.isGenerated(each.getSourceFile())))
      throw new Unfit(`${at.path} has a type from generated/, which is itself made from the specs.`, at.node);
    if (flags & (lib.TypeFlags.Any | lib.TypeFlags.Unknown)) return {};
    if (flags & lib.TypeFlags.Never) return { not: {} };
    if (flags & lib.TypeFlags.Null) return { type: "null" };
    if (flags & (lib.TypeFlags.Undefined | lib.TypeFlags.Void)) return refuse("undefined");
    if (flags & lib.TypeFlags.BigIntLike) return refuse("a bigint", " Use a number or a string.");
    if (flags & lib.TypeFlags.ESSymbolLike) return refuse("a symbol");
    if (type.isUnion()) return this.#union(type.types, at);
    const value = this.#valueOf(type);
    if (value !== undefined) return { type: typeOfValues([value]), const: value };
    if (flags & lib.TypeFlags.TemplateLiteral)
      return { type: "string", pattern: patternOf(type as ts.TemplateLiteralType) };
    if (flags & lib.TypeFlags.StringLike) return { type: "string" };
    if (flags & lib.TypeFlags.NumberLike) return { type: "number" };
    if (flags & lib.TypeFlags.NonPrimitive) return { type: "object" };
    // The rest of such an intersection is a brand, which no value has.
    const branded = type.isIntersection() && type.types.find((part) => !isStructure(part) || checker.isArrayType(part));
    if (branded) return this.#schema(branded, at);
    if (!isStructure(type)) return refuse(`the type ${checker.typeToString(type)}`);
    if (type.getCallSignatures().length + type.getConstructSignatures().length > 0) return refuse("a function");
    if (checker.isTupleType(type)) return this.#tuple(type as ts.TupleTypeReference, at);
    if (checker.isArrayLikeType(type))
      return { type: "array", items: this.#schema(type.getNumberIndexType()!, { ...at, path: `${at.path}[]` }) };
    const symbol = type.getSymbol();
    if (symbol && symbol.flags & (lib.SymbolFlags.Interface | lib.SymbolFlags.Class) && this.#isBuiltIn(symbol))
      return refuse(`${/^[AEIO]/.test(symbol.name) ? "an" : "a"} ${symbol.name}`, adviceFor(symbol.name));
    return this.#object(type, at);
  }

  #valueOf(type: ts.Type): string | number | boolean | undefined {
    if (type.flags & lib.TypeFlags.BooleanLiteral) return this.#checker.typeToString(type) === "true";
    return type.isStringLiteral() || type.isNumberLiteral() ? type.value : undefined;
  }

  #union(members: readonly ts.Type[], at: Position): JsonObject {
    const isBoolean = members.filter(({ flags }) => flags & lib.TypeFlags.BooleanLiteral).length === 2;
    const rest = members.filter(({ flags }) => !(isBoolean && flags & lib.TypeFlags.BooleanLiteral));
    const values = rest.flatMap((member) => this.#valueOf(member) ?? []).toSorted(byValue);
    const others = rest.filter((member) => this.#valueOf(member) === undefined);
    const isNull = ({ flags }: ts.Type): number => flags & lib.TypeFlags.Null;
    const kinds = [...new Set(values.map((value) => typeof value))];
    const branches = [
      ...kinds
        .map((kind) => values.filter((value) => typeof value === kind))
        .map((choices) => ({ type: typeOfValues(choices), enum: choices })),
      ...(isBoolean ? [{ type: "boolean" }] : []),
      ...others.toSorted((a, b) => isNull(a) - isNull(b)).map((member) => this.#schema(member, at)),
    ];
    return branches.length === 1 ? branches[0]! : { anyOf: branches };
  }

  #tuple(type: ts.TupleTypeReference, at: Position): JsonObject {
    const { elementFlags, fixedLength, minLength } = type.target;
    if (elementFlags.length > fixedLength + 1)
      throw new Unfit(`${at.path} is a tuple with items after its rest, which JSON Schema cannot state.`, at.node);
    const items = this.#checker
      .getTypeArguments(type)
      .slice(0, elementFlags.length)
      .map((item, index) => this.#present(item, { ...at, path: `${at.path}[${index}]` }) ?? { not: {} });
    return {
      type: "array",
      ...(fixedLength > 0 && { prefixItems: items.slice(0, fixedLength) }),
      ...(minLength > 0 && { minItems: minLength }),
      ...(items.length > fixedLength ? { items: items[fixedLength] } : { items: {}, maxItems: fixedLength }),
    };
  }

  #object(type: ts.Type, at: Position): JsonObject {
    const properties: JsonObject = {};
    const required: string[] = [];
    for (const member of type.getProperties()) {
      const node = member.declarations?.[0] ?? at.node;
      const inner = { ...at, path: `${at.path}.${member.name}`, node };
      if (String(member.escapedName).startsWith("__@") || isPrivate(member)) continue;
      const held = this.#checker.getTypeOfSymbol(member);
      this.#checkWritten(held, inner);
      const schema = this.#present(held, inner);
      if (!schema) continue;
      setOwn(properties, member.name, this.#annotated(schema, member));
      if (!(member.flags & lib.SymbolFlags.Optional) && !casesOf(held).some(isAbsent)) required.push(member.name);
    }
    const [index] = this.#checker.getIndexInfosOfType(type);
    const others = index && (this.#present(index.type, { ...at, path: `${at.path}.*` }) ?? false);
    return {
      type: "object",
      ...((!index || Object.keys(properties).length > 0) && { properties }),
      ...(required.length > 0 && { required }),
      ...(index && { additionalProperties: others }),
      ...(index && index.keyType.flags & lib.TypeFlags.NumberLike
        ? { propertyNames: { pattern: `^${NUMERAL}$` } }
        : {}),
    };
  }

  /** The schema of a value that may also be left out. Undefined if it always is. */
  #present(type: ts.Type, at: Position): JsonObject | undefined {
    const cases = casesOf(type).filter((each) => !isAbsent(each));
    if (cases.length === casesOf(type).length) return this.#schema(type, at);
    if (cases.length === 0) return undefined;
    const hasNull = cases.some(({ flags }) => flags & lib.TypeFlags.Null);
    return hasNull ? this.#union(cases, at) : this.#schema(type.getNonNullableType(), at);
  }

  #annotated(schema: JsonObject, symbol: ts.Symbol | undefined): JsonObject {
    try {
      return symbol ? annotate(this.#checker, schema, symbol) : schema;
    } catch (error) {
      throw error instanceof BadTag ? new Unfit(error.message, error.node) : error;
    }
  }

  /** A name that the checker cannot find gives `any`, which would accept every value. */
  #checkWritten(type: ts.Type, { path, node }: Position): void {
    const source = node?.getSourceFile();
    if (!source || source.isDeclarationFile) return;
    const isOwn = (start: number): boolean =>
      lib.isInterfaceDeclaration(node!)
        ? start >= node.pos && start < node.members.pos
        : start >= node!.pos && start < node!.end;
    const isSuspect = (part: ts.Node): boolean =>
      ((lib.isTypeReferenceNode(part) || lib.isExpressionWithTypeArguments(part) || lib.isImportTypeNode(part)) &&
        isOwn(part.pos) &&
        isUnresolved(this.#checker.getTypeAtLocation(part))) ||
      !!part.forEachChild(isSuspect);
    if (!isUnresolved(type) && !isSuspect(node!)) return;
    const [first] = this.program.getSemanticDiagnostics(source);
    const cause = first ? ` ${lib.flattenDiagnosticMessageText(first.messageText, " ")}` : "";
    throw new Unfit(`${path} has a type that cannot be found.${cause}`, node);
  }
}

const NUMERAL = String.raw`-?\d+(\.\d+)?`;

/** The checker's `any` for an error is another object than the one that is written. */
function isUnresolved(type: ts.Type): boolean {
  return (type.flags & lib.TypeFlags.Any) !== 0 && (type as { intrinsicName?: string }).intrinsicName !== "any";
}

function isStructure(type: ts.Type): boolean {
  return type.isUnionOrIntersection() ? type.types.some(isStructure) : (type.flags & lib.TypeFlags.Object) !== 0;
}

function casesOf(type: ts.Type): readonly ts.Type[] {
  return type.isUnion() ? type.types : [type];
}

function isAbsent({ flags }: ts.Type): boolean {
  return (flags & (lib.TypeFlags.Undefined | lib.TypeFlags.Void)) !== 0;
}

function isPrivate({ name, valueDeclaration }: ts.Symbol): boolean {
  const flags = valueDeclaration ? lib.getCombinedModifierFlags(valueDeclaration) : 0;
  return (
    (flags & lib.ModifierFlags.NonPublicAccessibilityModifier) !== 0 ||
    (!!valueDeclaration && name.startsWith("#") && lib.isClassElement(valueDeclaration))
  );
}

function typeOfValues(values: readonly unknown[]): string {
  return values.every(Number.isInteger) ? "integer" : typeof values[0];
}

function byValue(a: string | number | boolean, b: string | number | boolean): number {
  return typeof a === typeof b ? Number(a > b) - Number(a < b) : typeof a < typeof b ? -1 : 1;
}

function patternOf({ texts, types }: ts.TemplateLiteralType): string {
  const holes = types.map(({ flags }) =>
    flags & (lib.TypeFlags.NumberLike | lib.TypeFlags.BigIntLike) ? NUMERAL : String.raw`[\s\S]*`,
  );
  return `^${texts.map((text, index) => text.replace(/[$()*+./?[\\\]^{|}]/g, "\\$&") + (holes[index] ?? "")).join("")}$`;
}

function adviceFor(name: string): string {
  if (name === "Date") return " Use a string, with @format date-time.";
  if (name.endsWith("Map")) return " Use a Record.";
  return name.endsWith("Set") ? " Use an array, with @uniqueItems." : "";
}
