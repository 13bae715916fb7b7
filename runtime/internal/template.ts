import runtime from "handlebars/runtime.js";

type Precompiled = Record<string, unknown>;
const handlebars = runtime as unknown as { template(precompiled: Precompiled): (input: unknown) => string };

/** A prompt's handler, from its precompiled template. */
export function fromTemplate(precompiled: Precompiled): (input: unknown) => string {
  const render = handlebars.template(precompiled);
  return (input) => render(input);
}
