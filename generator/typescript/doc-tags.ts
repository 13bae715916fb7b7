// A declaration's JSDoc, as keywords of JSON Schema.
import type { JsonObject } from "toolwright/internal/compiler";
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

/** `integer` is no keyword: it stands for the tag `@integer`. Tags that say nothing of values are passed over. */
export function annotationsOf(checker: ts.TypeChecker, symbol: ts.Symbol): JsonObject {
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
