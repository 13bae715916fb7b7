// The form that calls a tool under `toolwright dev`. Each control says how the page's script is to read it.
import { Slot } from "../../contract/schema/shape.js";
import { jsonType } from "../../contract/schema/types.js";
import { rowOf } from "./field-rows.js";
import { type Html, html, inline } from "./html.js";
import { requiredMark } from "./layout.js";
import type { CatalogTool } from "./site.js";
import { summaryOf } from "./summary.js";

const JSON_TYPES = ["null", "boolean", "number", "array", "object"];

export function callForm({ name, hints, inputSchema, examples = [] }: CatalogTool): Html {
  const { shapes } = Slot.of(inputSchema);
  const fields = shapes.length === 1 ? [...shapes[0]!.fields] : [];
  const takesOthers = shapes.length !== 1 || inputSchema.additionalProperties !== false;
  const controls = fields.map(([field, slot]) => {
    const row = rowOf(field, slot, shapes[0]!.required.has(field));
    return html`<label><span><code class="name">${field}</code> <code class="type">${row.type}</code> ${requiredMark(row)}</span>${control(field, slot)}${row.description && html`<small>${inline(summaryOf(row.description))}</small>`}</label>`;
  });
  const fillers = examples.map(
    ({ input = {}, description }, index) =>
      html`<button type="button" data-example="${JSON.stringify(input)}" title="${description}">Fill in example ${index + 1}</button>`,
  );
  const isDestructive = hints.includes("destructive");
  return html`<h2 id="try">Try it</h2>
<form id="call" data-tool="${name}"${isDestructive && html` data-destructive`}>
${controls}
${takesOthers && html`<label><span>${fields.length > 0 ? "Other arguments" : "Arguments"}, as a JSON object</span><textarea id="others" rows="3" spellcheck="false"></textarea></label>`}
<div><button type="submit" class="primary">Call</button><button type="button" id="cancel" hidden>Cancel</button>${fillers}</div>
</form>
<div id="result" role="status"></div>`;
}

function control(name: string, slot: Slot): Html {
  const { shapes } = slot;
  const choices = shapes.map(
    ({ values, types }) => values ?? (types?.join() === "boolean" ? [true, false] : undefined),
  );
  const shown = (value: unknown): string => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));
  if (choices.every((values) => values !== undefined)) {
    const options = choices
      .flat()
      .map((value) => html`<option value="${JSON.stringify(value)}">${shown(value)}</option>`);
    const unset = slot.default === undefined ? "" : `default: ${shown(slot.default)}`;
    return html`<select data-field="${name}" ><option value="">${unset}</option>${options}</select>`;
  }
  // Where text will do, what is typed is read as JSON only if that gives one of the field's other types.
  const takesText = shapes.some(({ types, values }) =>
    values ? values.some((value) => typeof value === "string") : (types?.includes("string") ?? true),
  );
  const others = new Set(shapes.flatMap(({ types, values }) => values?.map(jsonType) ?? types ?? JSON_TYPES));
  const placeholder =
    shown(slot.default) || (!takesText && !others.has("number") && !others.has("integer") ? "JSON" : "");
  others.delete("string");
  return html`<textarea data-field="${name}"${takesText && html` data-text-or="${[...others].join(" ")}"`} rows="1" placeholder="${placeholder}" spellcheck="false" autocapitalize="off"></textarea>`;
}
