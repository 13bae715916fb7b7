// The helpers that Ajv's standalone code asks for by module name. The compiler bundles this beside the validators.
import { jsonEqual } from "../contract/json.js";
import { countCharacters, hasDuplicates, isAmong } from "../contract/schema/checks.js";
import { compilePattern } from "../contract/schema/types.js";
import { joinViolations, remembering } from "../contract/schema/violations.js";
import { FORMATS } from "./formats.js";

const HELPERS: Record<string, unknown> = {
  "ajv/dist/runtime/equal": { default: jsonEqual },
  "ajv/dist/runtime/ucs2length": { default: countCharacters },
  "ajv-formats/dist/formats": { fullFormats: FORMATS },
  "toolwright/pattern": compilePattern,
  "toolwright/checks": { hasDuplicates, isAmong, joinViolations, remembering },
};

export function helper(name: string): unknown {
  return HELPERS[name];
}
