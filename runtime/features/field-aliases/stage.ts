import { ToolError } from "../../contract/errors.js";
import { isObject } from "../../contract/json.js";
import { markedLike } from "../../contract/numerals.js";
import type { Stage } from "../../core/pipeline/stage.js";

/** `aliases` has the field's name for each earlier one. All later stages see only the field's own. */
export function renameArguments(aliases: Readonly<Record<string, string>>): Stage {
  const fields = new Map(Object.entries(aliases));
  return (call, next) => {
    const { input } = call;
    if (!isObject(input) || !Object.keys(aliases).some((alias) => Object.hasOwn(input, alias))) return next(call);
    const sentAs = new Map<string, string>();
    const renamed = Object.entries(input).map(([name, value]) => {
      const field = fields.get(name) ?? name;
      const other = sentAs.get(field);
      if (other !== undefined) {
        const fault = `"${other}" and "${name}" are names of one argument; send only "${field}"`;
        throw new ToolError(`Invalid arguments for ${call.entry.name}:\n- ${field}: ${fault}`, {
          code: "invalid-arguments",
        });
      }
      sentAs.set(field, name);
      return [field, value];
    });
    call.input = markedLike(input, Object.fromEntries(renamed));
    return next(call);
  };
}
