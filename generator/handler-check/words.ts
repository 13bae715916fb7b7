// Types and paths, in the words of a spec.
import { ts } from "ts-morph";
import { isResult, membersOf } from "./misfits.js";

const { TypeFlags } = ts;
const MAX_CHOICES = 8;

export function pathText(path: readonly string[]): string {
  return path.join(".").replaceAll(".[]", "[]");
}

export function inWords(checker: ts.TypeChecker, type: ts.Type): string {
  const members = membersOf(type).filter((member) => !type.isUnion() || !isResult(member));
  const isAnyBoolean = members.filter(({ flags }) => flags & TypeFlags.BooleanLiteral).length === 2;
  const wordFor = (member: ts.Type): string => {
    const { flags } = member;
    if (flags & (TypeFlags.Undefined | TypeFlags.Void)) return "nothing";
    if (flags & (TypeFlags.Any | TypeFlags.Unknown)) return "any value";
    if (flags & TypeFlags.BooleanLiteral && isAnyBoolean) return "a boolean";
    if (member.isLiteral() && !(flags & TypeFlags.BigIntLiteral)) return JSON.stringify(member.value);
    if (flags & TypeFlags.StringLike) return "a string";
    if (flags & TypeFlags.NumberLike) return "a number";
    if (flags & TypeFlags.BigIntLike) return "a bigint";
    if (checker.isArrayType(member) || checker.isTupleType(member)) return "a list";
    if (member.getCallSignatures().length > 0) return "a function";
    const symbol = member.getSymbol();
    if (symbol && symbol.flags & (ts.SymbolFlags.Class | ts.SymbolFlags.Variable))
      return `an instance of ${symbol.name}`;
    return flags & (TypeFlags.Object | TypeFlags.Intersection | TypeFlags.NonPrimitive)
      ? "an object"
      : checker.typeToString(member);
  };
  const isEmpty = (word: string): number => Number(word === "nothing" || word === "null");
  const words = [...new Set(members.map(wordFor))].toSorted((a, b) => isEmpty(a) - isEmpty(b));
  return (words.length > MAX_CHOICES ? [...words.slice(0, MAX_CHOICES), "others"] : words).join(" or ");
}
