import type { JsonObject } from "toolwright/internal/compiler";
import type { Place } from "../../spec/source-file.js";

/** A schema that was made from code. */
export interface Derived {
  schema: JsonObject;
  /** Every file that bears on it. */
  files: string[];
}

/** Why code gives no schema. */
export class NotDerived extends Error {
  constructor(
    readonly code: "bad-type" | "missing-export" | "bad-file",
    message: string,
    /** Where in the code. */
    readonly place?: Place,
  ) {
    super(message);
  }
}
