// What keeps a compiled validator's work in proportion to its value, however wrong that is.
import type { Validator, Violation } from "./types.js";

/** A validator counts all, and records only the first so many. */
export const MAX_VIOLATIONS = 1000;

export function joinViolations(own: Violation[] | null, added: Violation[]): Violation[] {
  if (own === null) return added;
  for (let i = 0; i < added.length && own.length < MAX_VIOLATIONS; i++) own.push(added[i]!);
  return own;
}

/** Ajv's function for one schema. `evaluated` serves `unevaluatedProperties`. */
type Compiled = Validator & { evaluated: { props?: unknown; items?: unknown } };
type Body = (value: unknown, context?: object) => boolean;

interface Verdict {
  violation: Violation | undefined;
  props: unknown;
  items: unknown;
}

/** A verdict that took fewer calls is worked out again, which keeps memory small. */
const WORTH_KEEPING = 8;
const copyOf = (props: unknown): unknown => (typeof props === "object" ? { ...props } : props);

/**
 * Branches that each lead into the same part of a recursive value take time exponential in its depth. The function that
 * this gives runs a schema's `body` once for each such part.
 */
export function remembering(): (validate: Compiled, body: Body, value: unknown, context?: object) => boolean {
  const verdicts = new Map<Body, Map<unknown, Verdict>>();
  let calls = 0;
  return (validate, body, value, context) => {
    if (typeof value !== "object") return body(value, context);
    if (!context) {
      try {
        return body(value);
      } finally {
        verdicts.clear();
      }
    }
    const before = calls++;
    const known = verdicts.get(body)?.get(value);
    if (known) {
      // Whoever came first was told of the other violations.
      validate.errors = known.violation ? [known.violation] : null;
      validate.evaluated.props = copyOf(known.props);
      validate.evaluated.items = known.items;
      return !known.violation;
    }
    const isValid = body(value, context);
    if (calls - before > WORTH_KEEPING) {
      const { props, items } = validate.evaluated;
      if (!verdicts.has(body)) verdicts.set(body, new Map());
      verdicts.get(body)!.set(value, { violation: validate.errors?.[0], props: copyOf(props), items });
      calls = before + 1;
    }
    return isValid;
  };
}
