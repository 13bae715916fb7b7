// Which methods a signature may mean.
import type { Node } from "toolwright/parsers/lisp";
import { DefinitionIndex } from "./definition-index.js";
import type { Definition } from "./definitions.js";
import { keyOf, type MethodParts, methodParts, requiredParameters } from "./names.js";

/** A signature's parts as keys. */
interface Signature {
  qualifiers: string;
  lambdaList: string;
  required: string;
  specializers: string;
}

const indexBy = (part: keyof Signature): DefinitionIndex =>
  new DefinitionIndex(({ method }) => signatureKeys(method!)[part]);
const BY_QUALIFIERS = indexBy("qualifiers");
const BY_LAMBDA_LIST = indexBy("lambdaList");
const BY_SPECIALIZERS = indexBy("specializers");

/** Readings of a lambda list, the closest first: exact, with other variables, the classes alone, and its start. */
const READINGS: ((methods: Definition[], wanted: Signature) => Definition[])[] = [
  (methods, wanted) => BY_LAMBDA_LIST.pick(methods, wanted.lambdaList),
  (methods, wanted) => BY_SPECIALIZERS.pick(methods, wanted.specializers),
  (methods, wanted) => BY_SPECIALIZERS.pick(methods, wanted.required),
  (methods, wanted) =>
    methods.filter(({ method }) => signatureKeys(method!).required.startsWith(`${wanted.required} `)),
];

const signatures = new WeakMap<MethodParts, Signature>();

/** The methods that fit the closest reading which fits any. `spelled` is what follows the name in an address. */
export function matchMethods(methods: Definition[], spelled: readonly Node[]): Definition[] {
  const parts = methodParts(spelled);
  if (spelled.length > parts.qualifiers.length + 1) return [];
  const wanted = signatureKeys(parts);
  const qualified = BY_QUALIFIERS.pick(methods, wanted.qualifiers);
  if (!parts.lambdaList) return qualified;
  for (const pool of parts.qualifiers.length === 0 ? [qualified, methods] : [qualified]) {
    for (const read of READINGS) {
      const fitting = read(pool, wanted);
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
