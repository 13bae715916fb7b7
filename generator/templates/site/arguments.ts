// A form's controls as a call's arguments, and back.
import { all } from "./dom.js";

export type Control = HTMLTextAreaElement | HTMLSelectElement;

/** An empty control gives no argument, and the server judges the rest. JSON goes as typed, so no digit is lost. */
export function argumentsIn(form: HTMLFormElement): string {
  const others = checked("The JSON object", form.querySelector<Control>("#others")?.value.trim() || "{}");
  if (!others.startsWith("{")) throw new Error("Arguments must be a JSON object.");
  const given = all<Control>("[data-field]", form)
    .filter(({ value }) => value !== "")
    .map((control) => `${JSON.stringify(control.dataset.field)}: ${jsonOf(control, control.value)}`);
  return `{${[others.slice(1, -1).trim(), ...given].filter(Boolean).join(", ")}}`;
}

export function fill(form: HTMLFormElement, input: object): void {
  const left = new Map<string, unknown>(Object.entries(input));
  for (const control of all<Control>("[data-field]", form)) {
    const { field = "", textOr } = control.dataset;
    const value = left.get(field);
    const isPlain = textOr !== undefined && typeof value === "string" && !isOtherType(value, textOr);
    control.value = isPlain ? value : (JSON.stringify(value) ?? "");
    left.delete(field);
  }
  const others = form.querySelector<Control>("#others");
  if (others) others.value = left.size > 0 ? JSON.stringify(Object.fromEntries(left)) : "";
}

function jsonOf({ dataset: { field = "", textOr } }: Control, text: string): string {
  if (textOr === undefined) return checked(field, text);
  return isOtherType(text, textOr) ? text : JSON.stringify(text);
}

/** Whether it is JSON of one of the types, or such JSON in quotes, which is the way to give that as text. */
function isOtherType(text: string, types: string): boolean {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return false;
  }
  if (typeof value === "string") return isOtherType(value, types);
  const type = value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
  return types.split(" ").some((each) => each === type || (each === "integer" && Number.isInteger(value)));
}

function checked(name: string, json: string): string {
  try {
    JSON.parse(json);
    return json;
  } catch (cause) {
    throw new Error(`${name} is not valid JSON: ${(cause as Error).message}`, { cause });
  }
}
