import { isObject } from "../../contract/json.js";
import { fillValue, refuseValue, type Values } from "../../contract/placeholders.js";
import type { Parameter } from "./plan.js";
import { asPairs, type Escape, escapeKeepingReserved, type Pair } from "./styles.js";

/** An object's members may become parameters of their own, but none that is `taken`, since it could outrank that one. */
export function pairsOf(parameter: Parameter, taken: readonly string[], values: Values, escape: Escape): Pair[] {
  const value = fillValue(parameter.value, values);
  const pairs = asPairs(
    parameter.name,
    value,
    parameter,
    parameter.allowReserved ? escapeKeepingReserved : escape,
    escape,
  );
  const isUsurper = (name: string): boolean => name !== parameter.name && pairs.some(([key]) => key === escape(name));
  const usurper = isObject(value) ? taken.find(isUsurper) : undefined;
  if (usurper !== undefined)
    refuseValue(
      "text" in parameter.value ? parameter.value.text : [],
      `has the member "${usurper}", which is another parameter of the request.`,
    );
  return pairs;
}

export function namesOf(parameters: readonly Parameter[]): string[] {
  return parameters.map(({ name }) => name);
}
