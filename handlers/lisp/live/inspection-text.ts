import type { LispInspection } from "../../../generated/types.js";
import { indent, joinLines } from "../wording.js";

/** A primitive, a reference, or a whole object. */
interface Part extends Omit<Partial<LispInspection>, "kind"> {
  kind?: string;
  printed?: string;
  ref_id?: string;
  value?: Part;
}

export function inspectionText(object: LispInspection): string {
  return joinLines(`[${object.kind}] ${object.summary}`, `[object-id: ${object.id}]`, partsText(object), object.hint);
}

/** One line for each element, entry or slot, with those of an opened part indented below it. */
export function partsText(object: Part): string {
  const { meta = {}, elements = [], entries = [], slots = [] } = object;
  const rows = [
    ...elements.map((element: Part, index) => partText(element.kind === "dotted-tail" ? "." : `${index}:`, element)),
    ...entries.map(({ key, value }) => partText(`${brief(key as Part)} =>`, value as Part)),
    ...slots.map(({ name, value }) => partText(`${name as string} =`, value as Part)),
  ];
  const total = (meta.total_elements ?? meta.count ?? meta.slot_count) as number | undefined;
  return joinLines(
    object.dimensions && `dimensions (${object.dimensions.join(" ")}), element type ${object.element_type}`,
    object.kind === "function" && `${object.name} ${object.lambda_list}`,
    object.kind === "other" && `type ${object.type}`,
    ...rows,
    meta.truncated === true &&
      `...(truncated at ${rows.length}${total ? ` of ${total}` : ""}; inspect-object with a larger max_elements shows more)`,
  );
}

function partText(label: string, part: Part): string {
  if (part.kind === "dotted-tail") return partText(label, part.value!);
  return joinLines(`${label} ${brief(part)}`, part.meta && indent(partsText(part)));
}

function brief(part: Part): string {
  if (part.ref_id) return `${part.summary} [circular: ${part.ref_id}]`;
  return part.printed ?? `${part.summary}${part.id ? ` [object-id: ${part.id}]` : ""}`;
}
