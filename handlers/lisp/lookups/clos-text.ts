import type { ClosDescribeOutput, LispClass, LispGenericFunction, LispSlot } from "../../../generated/types.js";
import { guardToken } from "../source/guard.js";
import { counted, firstOf, indent, joinLines, placeText } from "../wording.js";
import type { Located } from "./locate.js";

const MOST_SUBCLASSES = 100;

export function closText({ generic_functions, class: described, notes }: ClosDescribeOutput): string {
  const parts = [described && classText(described), ...generic_functions.map(genericFunctionText), ...notes];
  return parts.filter(Boolean).join("\n\n");
}

function genericFunctionText(described: LispGenericFunction): string {
  const { name, lambda_list, method_combination, documentation } = described;
  return joinLines(
    `Generic function ${name} ${lambda_list}, ${method_combination} combination`,
    documentation,
    whereText(described),
    methodsText(described),
  );
}

function classText(described: LispClass): string {
  const { name, effective_slots: slots } = described;
  const row = (title: string, items: string[] | null, most = Infinity): string | undefined =>
    items?.length ? `${title}: ${firstOf(items, most)}` : undefined;
  return joinLines(
    `Class ${name} (${described.metaclass}${described.finalized ? "" : ", not finalized"})`,
    described.documentation,
    whereText(described),
    row("Superclasses", described.direct_superclasses),
    row("Undefined superclasses", described.undefined_superclasses),
    row("Subclasses", described.direct_subclasses, MOST_SUBCLASSES),
    row("Precedence", described.precedence_list),
    slots.length > 0 && "Slots:",
    ...slots.map((slot) => indent(slotText(slot, name))),
    row(
      "Default initargs",
      described.default_initargs.map(({ initarg, form, from }) => `${initarg} ${form} (from ${from})`),
    ),
    methodsText(described),
    row("Methods left out, on", described.omitted_classes),
  );
}

function slotText(slot: LispSlot, owner: string): string {
  const options = [
    ...slot.initargs.map((initarg) => `:initarg ${initarg}`),
    slot.initform !== null && `:initform ${slot.initform}`,
    slot.type !== "T" && `:type ${slot.type}`,
    slot.allocation !== "instance" && `:allocation :${slot.allocation}`,
    ...slot.readers.map((reader) => `:reader ${reader}`),
    ...slot.writers.map((writer) => `:writer ${writer}`),
    slot.from !== owner && `(from ${slot.from})`,
  ];
  return joinLines([slot.name, ...options].filter(Boolean).join(" "), slot.documentation && indent(slot.documentation));
}

function methodsText({ methods, method_count, truncated }: LispClass | LispGenericFunction): string {
  return joinLines(
    `${counted(method_count, "method")}${truncated ? `, ${methods.length} shown. Pass limit: ${method_count} for all` : ""}`,
    ...methods.map((method) => {
      const role = method.slot ? `, ${method.kind} of ${method.slot}` : "";
      return indent(`${method.identity}${role}\n${indent(whereText(method))}`);
    }),
  );
}

function whereText({
  path,
  line,
  form_type,
  form_name,
  edit_guard,
  source_match,
  source_match_reason,
}: Located): string {
  if (!path) return "No source file.";
  const place = placeText(path, line);
  if (!edit_guard) return `${place} (${source_match}: ${source_match_reason})`;
  return `${place} ${form_type} ${form_name} [guard: ${guardToken(edit_guard)}]`;
}
