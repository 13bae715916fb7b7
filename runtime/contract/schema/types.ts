export type SchemaObject = { readonly [keyword: string]: unknown };
export type Schema = SchemaObject | boolean;

/** One of Ajv's error records, without its message. */
export interface Violation {
  instancePath: string;
  keyword: string;
  params: Record<string, unknown>;
  propertyName?: string;
}

export interface Validator {
  (value: unknown): boolean;
  errors?: Violation[] | null;
}

/** Marks the strings that name files in a schema that the runtime walks. Clients never see it. */
export const PATH_KEYWORD = "x-toolwright-path";
/** The earlier names of a field. Clients never see it. */
export const ALIASES_KEYWORD = "x-toolwright-aliases";
export type PathAccess = "read" | "write";

export function jsonType(value: unknown): string {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}

const patterns = new Map<string, RegExp>();

/** Patterns are Unicode ones, but many in the wild hold an escape such as `\-` that only the older syntax allows. */
export function compilePattern(source: string): RegExp {
  if (!patterns.has(source)) {
    try {
      patterns.set(source, new RegExp(source, "u"));
    } catch {
      patterns.set(source, new RegExp(source));
    }
  }
  return patterns.get(source)!;
}
