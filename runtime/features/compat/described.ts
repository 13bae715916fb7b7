import type { JsonObject } from "../../contract/json.js";

/** The schema with those of the sentences that are text as its description, and without undefined keywords. */
export function described(schema: JsonObject, sentences: readonly unknown[]): JsonObject {
  const description =
    sentences
      .filter((each) => typeof each === "string")
      .reduce((whole, each) => whole + (whole && (/[.!?:]\s*$/.test(whole) ? " " : ". ")) + each, "") || undefined;
  return Object.fromEntries(Object.entries({ ...schema, description }).filter(([, value]) => value !== undefined));
}
