// A request as it is being written, and the arguments that fill it.
import { type JsonObject, setOwn } from "toolwright/internal/compiler";
import { Names } from "../../../model/identifiers.js";
import { isTrue } from "./document.js";
import { argumentName } from "./names.js";
import type { TypeSpec } from "./schemas.js";

export interface RequestSpec extends JsonObject {
  path: JsonObject;
  query: JsonObject;
  headers: JsonObject;
  cookies: JsonObject;
}

export class Arguments {
  /** The spec's `input`. */
  readonly fields: JsonObject = {};
  readonly #names = new Names();

  /** `originals` are all the names to come, so that one which is legal as it is need not yield to one that was changed. */
  constructor(private readonly originals: readonly string[]) {}

  /** Returns the argument's name. */
  add(original: string, place: string, type: TypeSpec, isRequired: boolean): string {
    const legal = argumentName(original);
    const isTaken = this.#names.has(legal) || (legal !== original && this.originals.includes(legal));
    const name = this.#names.claim(isTaken ? argumentName(`${place}_${legal}`) : legal, [""], "_");
    setOwn(this.fields, isRequired ? name : `${name}?`, type);
    return name;
  }
}

/** A value of `query` or the like, in the long form only if it needs that. */
export function parameterSpec(name: string, options: JsonObject): unknown {
  return Object.values(options).some((option) => option !== undefined)
    ? { value: `{${name}}`, ...options }
    : `{${name}}`;
}

/** What of `style` and `explode` differs from the place's own way. */
export function styleOptions({ style, explode }: JsonObject, usual: "form" | "simple"): JsonObject {
  // No more of a cookie is escaped than must be, in either style.
  const chosen = style === "cookie" ? "form" : (style ?? usual);
  const explodes = explode === undefined ? chosen === "form" : isTrue(explode);
  return {
    style: chosen === usual ? undefined : chosen,
    explode: chosen === "deepObject" || explodes === (chosen === "form") ? undefined : explodes,
  };
}

export function isJsonType(mediaType: string): boolean {
  return /[/+]json\s*(;|$)/i.test(mediaType);
}
