// One operation of lisp-edit-form, on text alone.
import type { Node } from "toolwright/parsers/lisp";
import { ToolError } from "toolwright/runtime";
import { Addresses } from "./addresses.js";
import { type Content, prepareContent } from "./content.js";
import { type Definition, featureText, fullName, layersOf } from "./definitions.js";
import { evenGap, Layout, type Splice } from "./layout.js";
import { LineBreaks } from "./line-breaks.js";
import type { Source } from "./source-file.js";
import { describeProblem, newProblem } from "./trouble.js";

export interface EditRequest {
  operation: "replace" | "insert_before" | "insert_after" | "delete";
  content?: string;
  normalize_blank_lines: boolean;
}

export interface Edit {
  after: Source;
  content: Content | undefined;
  /** The feature expressions that stay in front of a replaced form. */
  keptFeatures: string | undefined;
  wasSpaced: boolean;
}

export function applyEdit(source: Source, definition: Definition, request: EditRequest): Edit {
  const { operation } = request;
  const breaks = new LineBreaks(source.text);
  const layout = new Layout(source, definition.whole, breaks.usual);
  let content: Content | undefined;
  let splice: Splice;
  let keptFeatures: string | undefined;
  if (operation === "delete") splice = layout.delete();
  else {
    const given = prepareContent(request.content ?? "", source.hasCustomSyntax);
    content = { ...given, text: breaks.conform(given.text) };
    if (operation === "replace") {
      const target = replacedNode(definition, content);
      const kept = layersOf(definition.whole).filter((layer) => layer.kind === "feature" && layer.start < target.start);
      keptFeatures = kept.map(featureText).join(" ") || undefined;
      splice = layout.replace(target, given.text === target.text ? given : content);
    } else splice = operation === "insert_before" ? layout.insertBefore(content) : layout.insertAfter(content);
  }

  const edited = source.spliced(splice.start, splice.end, splice.text);
  const problem = newProblem(source, edited, splice.start);
  if (problem) {
    const why = describeProblem(edited.tree, problem);
    throw new ToolError(`The file would not parse after this edit: ${why}. Nothing was written.`, {
      code: "unparseable-content",
    });
  }
  if (operation === "replace" && !definition.isInactive) refuseLostDefinition(edited, splice);
  const after = request.normalize_blank_lines && !definition.wrapper ? spaceOut(edited, splice, breaks.usual) : edited;
  return { after, content, keptFeatures, wasSpaced: after.text !== edited.text };
}

/** The old form's prefixes stay, unless the content brings one of the same kind. */
function replacedNode({ whole, form }: Definition, { forms }: Content): Node {
  if (forms.length !== 1) {
    const remediation =
      forms.length === 0
        ? "To remove the form, use the operation delete."
        : "Replace it with the first form, and add the others with insert_after.";
    throw new ToolError(`replace takes one form, and the content has ${forms.length}. ${remediation}`, {
      code: "not-one-form",
      data: { remediation },
    });
  }
  const brought = layersOf(forms[0]!).slice(0, -1);
  return layersOf(whole).find((layer) => brought.some(({ kind }) => kind === layer.kind)) ?? form;
}

/** Content for another Lisp's variant, sent to the plain name, would take the place of the only variant that SBCL reads. */
function refuseLostDefinition(edited: Source, { start, text }: Splice): void {
  if (!/#[+-]/.test(text)) return;
  const addresses = new Addresses(edited);
  const written = addresses.definitions.find(({ form }) => form.start >= start && form.start < start + text.length);
  const variants = written ? addresses.variantsOf(written) : [];
  if (variants.length < 2 || variants.some((variant) => !variant.isInactive)) return;
  const other = addresses.of(variants.find((variant) => variant !== written)!).form_name;
  const example = `${written!.features.map(featureText).join(" ")} ${fullName(written!)}`;
  throw new ToolError(
    `This would replace the active definition and leave only inactive ones, such as ${other}. Nothing was written. To edit an inactive variant, put its feature expression in form_name, as in "${example}".`,
    { code: "only-inactive-left" },
  );
}

function spaceOut(edited: Source, { start, text }: Splice, lineBreak: string): Source {
  const apply = (source: Source, gap: Splice): Source => source.spliced(gap.start, gap.end, gap.text);
  const { children } = edited.tree;
  if (text === "") {
    const gap = children.find((node) => node.kind === "space" && node.start <= start && start <= node.end);
    return gap ? apply(edited, evenGap(edited.text, gap.start, gap.end, lineBreak)) : edited;
  }
  const written = children.filter((node) => node.isForm && node.end > start && node.start < start + text.length);
  if (written.length === 0) return edited;
  const below = new Layout(edited, written.at(-1)!, lineBreak).spacedBelow();
  const above = new Layout(edited, written[0]!, lineBreak).spacedAbove();
  return apply(apply(edited, below), above);
}
