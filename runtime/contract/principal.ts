import { getOwn, isObject } from "./json.js";

/** Who is calling. */
export interface Principal {
  readonly id: string;
  readonly scopes: readonly string[];
  readonly claims: Readonly<Record<string, unknown>>;
}

/** Callers with no identity, or with one shared token, count as one. */
export const ANONYMOUS: Principal = Object.freeze({
  id: "anonymous",
  scopes: Object.freeze([]),
  claims: Object.freeze({}),
});

/** For a principal that a person or the author's code has stated. It gives a copy, or else what is wrong. */
export function readPrincipal(stated: unknown): Principal | string {
  if (!isObject(stated)) return "it is no object";
  const { id, scopes = [], claims = {} } = stated;
  if (typeof id !== "string" || id === "") return '"id" must be a text that is not empty';
  if (!Array.isArray(scopes) || !scopes.every((scope) => typeof scope === "string"))
    return '"scopes" must be a list of texts';
  return isObject(claims) ? { id, scopes, claims } : '"claims" must be an object';
}

/** A claim's name may hold dots, as a URL does. If there is none by that name, they lead into objects. */
export function claimOf({ claims }: Principal, name: string): unknown {
  return getOwn(claims, name) ?? name.split(".").reduce(getOwn, claims);
}
