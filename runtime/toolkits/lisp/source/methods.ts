// Which methods a signature may mean.
import type { Node } from "toolwright/parsers/lisp";
import type { Definition } from "./definitions.js";
import { keyOf, type MethodParts, methodParts, requiredParameters } from "./names.js";

/** A signature's parts as keys. */
interface Signature {
  qualifiers: string;
  lambdaList: string;
  required: string;
  specializers: string;
}

/** Readings of a lambda list, the closest first: exact, with other variables, the classes alone, and its start. */
const READINGS: ((own: Signature, wanted: Signature) => boolean)[] = [
  (own, wanted) => own.lambdaList === wanted.lambdaList,
  (own, wanted) => own.specializers === wanted.specializers,
  (own, wanted) => own.specializers === wanted.required,
  (own, wanted) => own.required.startsWith(`${wanted.required} `),
];

const signatures = new WeakMap<MethodParts, Signature>();

/** The methods that fit the closest reading which fits any. `spelled` is what follows the name in an address. */
export function matchMethods(methods: Definition[], spelled: readonly Node[]): Definition[] {
  const parts = methodParts(spelled);
  if (spelled.length > parts.qualifiers.length + 1) return [];
  const wanted = signatureKeys(parts);
  const qualified = methods.filter(({ method }) => signatureKeys(method!).qualifiers === wanted.qualifiers);
  if (!parts.lambdaList) return qualified;
  for (const pool of parts.qualifiers.length === 0 ? [qualified, methods] : [qualified]) {
    for (const fits of READINGS) {
      const fitting = pool.filter(({ method }) => fits(signatureKeys(method!), wanted));
      if (fitting.length > 0) return fitting;
    }
  }
  return [];
}

function signatureKeys(parts: MethodParts): Signature {
  let signature = signatures.get(parts);
  if (!signature) {
    const required = requiredParameters(parts.lambdaList);
    signature = {
      qualifiers: parts.qualifiers.map(keyOf).join(" "),
      lambdaList: parts.lambdaList ? keyOf(parts.lambdaList) : "",
      required: required.map(keyOf).join(" "),
      specializers: required.map(({ forms: [, specializer] }) => (specializer ? keyOf(specializer) : "T")).join(" "),
    };
    signatures.set(parts, signature);
  }
  return signature;
}
