// The stages from the request as it was sent to the input that a handler gets.
import { ToolError } from "../../contract/errors.js";
import { isObject, preview } from "../../contract/json.js";
import { withNumerals } from "../../contract/schema/big-integers.js";
import { explain } from "../../contract/schema/explain.js";
import { repair } from "../../contract/schema/repair.js";
import { fillDefaults } from "../../contract/schema/walk.js";

import type { Loaded, Stage } from "./stage.js";

/** Moves a text argument that the runtime adds from `call.input` to `call.runtimeArguments`. */
export function takeArgument(name: string): Stage {
  return (call, next) => {
    if (!isObject(call.input) || !Object.hasOwn(call.input, name)) return next(call);
    const { [name]: value, ...own } = call.input;
    if (typeof value !== "string" && value !== undefined && value !== null)
      throw new ToolError(`Invalid arguments:\n- ${name}: got ${preview(value)}; expected a string`, {
        code: "invalid-arguments",
      });
    call.input = own;
    // Models send null or "" for an argument that they mean to leave out.
    call.runtimeArguments = { ...call.runtimeArguments, [name]: value || undefined };
    return next(call);
  };
}

/** Leaves valid arguments, with their defaults. */
export function acceptInput<Reply>({ module, validators, input: slot }: Loaded, mayRepair: boolean): Stage<Reply> {
  const validate = validators.input;
  return (call, next) => {
    let { input } = call;
    if (!validate(input)) {
      if (mayRepair) input = repair(slot, input);
      if (input === call.input || !validate(input)) {
        const exact = module.takesBigIntegers && withNumerals(slot, input, validate);
        if (!exact) {
          const lines = explain(slot, input, validate.errors).map((line) => `\n- ${line.text}`);
          throw new ToolError(`Invalid arguments for ${call.entry.name}:${lines.join("")}`, {
            code: "invalid-arguments",
          });
        }
        input = exact;
      }
    }
    call.input = module.hasDefaults ? fillDefaults(slot, input) : input;
    call.throwIfEnded();
    return next(call);
  };
}
