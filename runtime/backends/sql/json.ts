import { parseKeepingDigits } from "../../contract/numbers.js";

/** Undefined for text that is no JSON. */
export function parseStoredJson(json: string): unknown {
  try {
    return parseKeepingDigits(json);
  } catch {
    return undefined;
  }
}
