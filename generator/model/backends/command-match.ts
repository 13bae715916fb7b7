// A command's `match`, whose named groups are the fields of the result.
import { type CommandPlan, didYouMean } from "toolwright/internal/compiler";
import type { Located } from "../../spec/located.js";
import { fieldNamesOf, fieldOf } from "../contracts.js";
import type { Contract } from "../model.js";
import type { Build } from "../scope.js";

export function readMatch({ diagnostics }: Build, written: Located<string>, output?: Contract): CommandPlan["match"] {
  const pattern = written.value;
  let names: string[];
  try {
    // The empty choice matches, and so lists every group.
    names = Object.keys(new RegExp(`|${new RegExp(pattern, "mu").source}`, "mu").exec("")!.groups ?? {});
  } catch (error) {
    diagnostics.error(written, "bad-value", `${(error as Error).message}.`);
    return undefined;
  }
  if (names.length === 0) diagnostics.error(written, "bad-value", "This needs a named group, such as (?<count>\\d+).");
  if (!output) return { pattern, numbers: [] };
  const fields = fieldNamesOf(output);
  for (const name of names.filter((each) => !fields.includes(each)))
    diagnostics.error(
      written,
      "bad-type",
      `"${name}" is not a field of this tool's output.${didYouMean(name, fields)}`,
    );
  const isNumber = (name: string): boolean =>
    fieldOf(output, name)?.shapes.some(({ types }) => types?.some((type) => /^(integer|number)$/.test(type))) ?? false;
  return { pattern, numbers: names.filter(isNumber) };
}
