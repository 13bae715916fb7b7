import { result, ToolError } from "toolwright/runtime";
import type { LispMacroexpandHandler, LispMacroexpandOutput } from "../../generated/types.js";
import { askImage } from "./live/image.js";
import { findTargets } from "./lookups/expansion-targets.js";
import { isGiven } from "./source/text.js";
import { counted, joinLines } from "./wording.js";

type Expansion = LispMacroexpandOutput["expansions"][number];

const lispMacroexpand: LispMacroexpandHandler = async (input, ctx) => {
  const { print_level, print_length, max_output_length } = input;
  const level = input.level || "once";
  const targets = await findTargets(input, ctx.workspace);
  const answer = await askImage<{ package: string; expansions: Omit<Expansion, "label">[] }>(ctx, "macroexpand", {
    forms: targets.forms.map(({ text }) => text),
    package: [input.package, targets.package].find(isGiven) ?? "CL-USER",
    readtable: [input.readtable, targets.readtable].find(isGiven),
    level,
    print_level,
    print_length,
    max_output_length,
  });
  const expansions = answer.expansions.map((each, at) => ({ label: targets.forms[at]!.label, ...each }));
  const data = { expansions, level, package: answer.package, note: targets.note ?? null, count: expansions.length };
  const content = joinLines(`;; Level ${level}, in ${answer.package}`, ...expansions.map(expansionText), targets.note);
  if (expansions.some(({ error }) => error !== null)) throw new ToolError(content, { code: "expansion-failed", data });
  return result({ content, data });
};
export default lispMacroexpand;

function expansionText({ label, printed, expanded, steps, steps_capped, truncated, error }: Expansion): string {
  if (error !== null) return `;; ${label}\nERROR: ${error}`;
  const outcome = expanded ? counted(steps, "step") : "NOT EXPANDED. This is no call of a macro that the image has.";
  return joinLines(
    `;; ${label}: ${outcome}`,
    printed,
    steps_capped && ";; STOPPED with macros left. One of them may expand without end.",
    truncated && ";; Raise max_output_length for the rest.",
  );
}
