import { isExactNumeral } from "../../contract/schema/repair.js";
import { quoteNumbers } from "../bounded-output.js";

/** A number that would lose a digit comes as a string. Undefined for text that is no JSON. */
export function parseStoredJson(json: string): unknown {
  const isInexact = (token: string): boolean =>
    /^-?\d+$/.test(token) ? !Number.isSafeInteger(Number(token)) : !isExactNumeral(token);
  try {
    const value: unknown = JSON.parse(json);
    return /[\d.]{16}|\de[+-]?\d{3}/i.test(json) ? JSON.parse(quoteNumbers(json, isInexact)) : value;
  } catch {
    return undefined;
  }
}
