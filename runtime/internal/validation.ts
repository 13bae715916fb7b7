// The helpers that Ajv's standalone code asks for by module name. The compiler bundles this beside the validators.
import { fullFormats } from "ajv-formats/dist/formats.js";
import { jsonEqual } from "../contract/json.js";
import { compilePattern } from "../contract/schema/types.js";

const HELPERS: Record<string, unknown> = {
  "ajv/dist/runtime/equal": { default: jsonEqual },
  "ajv/dist/runtime/ucs2length": { default: countCharacters },
  "ajv-formats/dist/formats": { fullFormats },
  "toolwright/pattern": compilePattern,
};

export function helper(name: string): unknown {
  return HELPERS[name];
}

function countCharacters(text: string): number {
  return /[\ud800-\udbff]/.test(text) ? text.replace(/[\ud800-\udbff][\udc00-\udfff]/g, "_").length : text.length;
}
