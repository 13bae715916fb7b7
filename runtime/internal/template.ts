import runtime from "handlebars/runtime.js";

type Precompiled = Record<string, unknown>;
const handlebars = runtime as unknown as { template(precompiled: Precompiled): (input: unknown) => string };

/** A prompt's handler, from its precompiled template. */
export function fromTemplate(precompiled: Precompiled): (input: unknown) => string {
  const render = handlebars.template(precompiled);
  return (input) => render(printable(input));
}

/** An object in a template shows as JSON. */
function printable(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(printable);
  const copy = Object.fromEntries(Object.entries(value).map(([key, member]) => [key, printable(member)]));
  return Object.defineProperty(copy, Symbol.toPrimitive, { value: () => JSON.stringify(value) });
}
