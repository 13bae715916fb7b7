// A declaration's JSDoc, as keywords of JSON Schema.
import { isObject, type JsonObject } from "toolwright/internal/compiler";
import type { ts } from "ts-morph";
import { lib } from "./library.js";

export class BadTag extends Error {
  constructor(
    message: string,
    readonly node: ts.Node | undefined,
  ) {
    super(message);
  }
}

interface Doc {
  description: string;
  tags: { name: string; text: string }[];
}

const NUMBERS = new Set(
  "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems maxItems minProperties maxProperties".split(
    " ",
  ),
);
const TEXTS = new Set(["pattern", "format", "title"]);
const SWITCHES = new Set(["deprecated", "uniqueItems", "integer"]);

/** The schema of a declaration's type, with what its JSDoc says, and that of the aliases in it. Throws `BadTag`. */
export function annotate(checker: ts.TypeChecker, schema: JsonObject, symbol: ts.Symbol): JsonObject {
  const written = (symbol.declarations?.[0] as { type?: ts.TypeNode } | undefined)?.type;
  const { integer, ...keywords } = annotationsOf(checker, symbol);
  const stated = { ...(written ? withAliases(checker, schema, written) : schema), ...keywords };
  return integer ? asInteger(stated) : stated;
}

/** The checker forgets the name of `type Id = string`, and its tags with it, so they are found by what is written. */
function withAliases(checker: ts.TypeChecker, schema: JsonObject, node: ts.TypeNode): JsonObject {
  const within = (keyword: string, inner: ts.TypeNode | undefined): JsonObject =>
    inner && isObject(schema[keyword])
      ? { ...schema, [keyword]: withAliases(checker, schema[keyword], inner) }
      : schema;
  if (lib.isParenthesizedTypeNode(node) || lib.isTypeOperatorNode(node)) return withAliases(checker, schema, node.type);
  if (lib.isArrayTypeNode(node)) return within("items", node.elementType);
  if (lib.isUnionTypeNode(node)) {
    const kindOf = (member: ts.TypeNode): string => {
      const type = checker.getTypeFromTypeNode(member);
      return checker.isArrayType(type) ? "array" : checker.typeToString(type);
    };
    const inBranch = (branch: JsonObject): JsonObject => {
      const [only, other] = node.types.filter((member) => kindOf(member) === branch.type);
      return only && !other ? withAliases(checker, branch, only) : branch;
    };
    return Array.isArray(schema.anyOf)
      ? { ...schema, anyOf: (schema.anyOf as JsonObject[]).map(inBranch) }
      : inBranch(schema);
  }
  const named = lib.isTypeReferenceNode(node) ? checker.getSymbolAtLocation(node.typeName) : undefined;
  if (!named) return schema;
  const { typeArguments } = node as ts.TypeReferenceNode;
  if (named.name === "Array" || named.name === "ReadonlyArray") return within("items", typeArguments?.[0]);
  if (named.name === "Record") return within("additionalProperties", typeArguments?.[1]);
  const symbol = named.flags & lib.SymbolFlags.Alias ? checker.getAliasedSymbol(named) : named;
  const type = symbol.flags & lib.SymbolFlags.TypeAlias ? checker.getDeclaredTypeOfSymbol(symbol) : undefined;
  const isForgotten = type && !type.aliasSymbol && !typeArguments && !(type.flags & lib.TypeFlags.Any);
  return isForgotten ? annotate(checker, schema, symbol) : schema;
}

function asInteger(schema: JsonObject): JsonObject {
  if (schema.type === "number") return { ...schema, type: "integer" };
  if (Array.isArray(schema.anyOf)) return { ...schema, anyOf: (schema.anyOf as JsonObject[]).map(asInteger) };
  return schema.type === "array" ? { ...schema, items: asInteger(schema.items as JsonObject) } : schema;
}

/** `integer` is no keyword: it stands for the tag `@integer`. Tags that say nothing of values are passed over. */
function annotationsOf(checker: ts.TypeChecker, symbol: ts.Symbol): JsonObject {
  const { description, tags } = inlineDocOf(symbol) ?? docOf(checker, symbol);
  const keywords: JsonObject = description ? { description } : {};
  for (const { name, text } of tags) {
    const value = parsed(text);
    if (NUMBERS.has(name) && typeof value !== "number") {
      const written = symbol.declarations?.flatMap((declaration) => lib.getJSDocTags(declaration));
      const node = written?.find(({ tagName }) => tagName.text === name) ?? symbol.declarations?.[0];
      throw new BadTag(`@${name} needs a number, not "${text}".`, node);
    }
    if (NUMBERS.has(name)) keywords[name] = value;
    else if (TEXTS.has(name)) keywords[name] = typeof value === "string" ? value : text;
    else if (SWITCHES.has(name)) keywords[name] = value !== false;
    else if (name === "default" || name === "defaultValue") keywords.default = value;
  }
  return keywords;
}

function docOf(checker: ts.TypeChecker, symbol: ts.Symbol): Doc {
  const textOf = (parts: ts.SymbolDisplayPart[] | undefined): string =>
    lib.displayPartsToString(parts).replaceAll("\r\n", "\n").trim();
  return {
    description: textOf(symbol.getDocumentationComment(checker)),
    tags: symbol.getJsDocTags(checker).map(({ name, text }) => ({ name, text: textOf(text) })),
  };
}

/** TypeScript passes over a comment between two members of one line, and a limit in it would be lost. */
function inlineDocOf({ declarations: [node] = [] }: ts.Symbol): Doc | undefined {
  const before = node?.getSourceFile().text.slice(node.pos, node.getStart());
  if (!before || !/^[ \t]*\/\*\*.*\*\/[ \t]*$/.test(before)) return undefined;
  const [statement] = lib.createSourceFile(
    "doc.ts",
    `${before}\nlet member;`,
    lib.ScriptTarget.Latest,
    true,
  ).statements;
  const doc = lib.getJSDocCommentsAndTags(statement!).find(lib.isJSDoc);
  const textOf = ({ comment }: Pick<ts.JSDoc, "comment">): string => lib.getTextOfJSDocComment(comment)?.trim() ?? "";
  return (
    doc && {
      description: textOf(doc),
      tags: (doc.tags ?? []).map((tag) => ({ name: tag.tagName.text, text: textOf(tag) })),
    }
  );
}

/** JSON, or else text. People often put a value in backticks or single quotes. */
function parsed(text: string): unknown {
  const bare = text.replace(/^`(.*)`$/s, "$1");
  try {
    return JSON.parse(bare);
  } catch {
    return bare.replace(/^'(.*)'$/s, "$1");
  }
}
