import { result, ToolError } from "toolwright/runtime";
import type { LispPatchFormHandler, LispPatchFormInput } from "../../generated/types.js";
import { applyPatch, type Patch, type Patched } from "./source/patch.js";
import { type Source, updateSource } from "./source/source-file.js";
import { characterCount, isGiven } from "./source/text.js";
import { counted, joinLines } from "./wording.js";

const patchForm: LispPatchFormHandler = async (input, { workspace }) => {
  const patches = givenPatches(input);
  const isBatch = patches === input.patches;
  const { source, after, steps, hardLinkCut } = await updateSource(workspace, input, (source) => {
    const steps: Omit<Patched, "after">[] = [];
    let after = source;
    for (const [index, patch] of patches.entries()) {
      const label = `Patch ${index + 1} of ${patches.length}`;
      const { after: next, ...step } = isBatch ? applyInBatch(after, patch, label) : applyPatch(after, patch);
      steps.push(step);
      after = next;
    }
    return { source, after, steps };
  });

  const { path } = source.origin;
  const [{ form_type, form_name }, first] = [patches[0]!, steps[0]!];
  const would_change = after.text !== source.text;
  const bytes = characterCount(after.text);
  const warnings = steps.flatMap(({ bracketWarning: warning }, index) =>
    warning ? [{ patch: index + 1, warning }] : [],
  );
  const data = {
    path,
    would_change,
    hard_link_cut: hardLinkCut,
    bytes,
    delta: would_change ? bytes - characterCount(source.text) : undefined,
    ...(isBatch
      ? { patches: patches.length, bracket_warnings: warnings }
      : { form_type, form_name, bracket_warning: first.bracketWarning }),
    ...(input.dry_run && {
      operation: "patch",
      ...(isBatch ? { preview: after.text } : { original: first.original, preview: first.patched }),
    }),
  };
  const target = `${isBatch ? counted(patches.length, "patch", "patches") : `patch ${form_type} ${form_name}`} in ${path}`;
  const outcome = input.dry_run ? `Dry run, so nothing was written: ${target}.` : `Done: ${target}.`;
  const content = joinLines(
    would_change ? outcome : `No change: ${path} is the same after patching.`,
    ...warnings.map(({ patch, warning }) => `WARNING: In the form${isBatch ? ` of patch ${patch}` : ""}: ${warning}`),
    ...(input.dry_run ? steps.map(({ original, patched }) => `--- original\n${original}\n--- new\n${patched}`) : []),
  );
  return result({ content, data });
};
export default patchForm;

function givenPatches({ patches, form_type, form_name, old_text, new_text }: LispPatchFormInput): Patch[] {
  if (patches?.length) {
    if (![form_type, form_name, old_text, new_text].some(isGiven)) return patches;
  } else if (isGiven(form_type) && form_name !== undefined && old_text !== undefined && new_text !== undefined) {
    return [{ form_type, form_name, old_text, new_text }];
  }
  throw new ToolError("Give either all of form_type, form_name, old_text and new_text, or patches alone.", {
    code: "invalid-arguments",
  });
}

function applyInBatch(source: Source, patch: Patch, label: string): Patched {
  try {
    return applyPatch(source, patch);
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    const { message, code, data } = error;
    throw new ToolError(`${label} failed, so none was applied. ${message}`, { code, data });
  }
}
