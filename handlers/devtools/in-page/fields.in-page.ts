import type { PageElement, PageWindow } from "./dom.js";

declare const window: PageWindow;

/** A picker has a value that is chosen and not typed. */
export type FieldKind = "text" | "editable" | "picker" | "locked" | "none";

/** A label stands for its control. */
export function controlOf(element: PageElement): PageElement {
  return element.control ?? element;
}

export function kindOfField(element: PageElement): FieldKind {
  const { localName, type } = element;
  if (!["input", "textarea", "select"].includes(localName)) return element.isContentEditable ? "editable" : "none";
  if (["checkbox", "radio", "file", "button", "submit", "reset", "image"].includes(type)) return "none";
  if (element.matches(":disabled") || element.readOnly) return "locked";
  return localName === "select" || /^(date|time|month|week|color|range)/.test(type) ? "picker" : "text";
}

/** Whether keys now go to the element, or to something in it. */
export function takeFocus(element: PageElement): boolean {
  let holder = element;
  while (holder.isContentEditable && holder.parentElement?.isContentEditable) holder = holder.parentElement;
  holder.focus();
  return holder.contains(holder.getRootNode().activeElement);
}

export function selectContents(element: PageElement): void {
  if (element.matches("input, textarea")) element.select();
  else window.getSelection().selectAllChildren(element);
}

/** Replaces a field's selected contents in one step, and leaves the caret after them. False if the field is not suited. */
export function preload(element: PageElement, text: string): boolean {
  if (element.localName === "textarea") {
    // Setting the value would get round a limit on its length.
    if (element.maxLength >= 0 && element.maxLength <= text.length) return false;
    element.value = text;
    element.setSelectionRange(text.length, text.length);
    return true;
  }
  if (element.localName === "input") return false;
  // An editor that keeps a model of its own takes a paste, and says so by cancelling it.
  const clipboardData = new window.DataTransfer();
  clipboardData.setData("text/plain", text);
  const paste = new window.ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true });
  if (!element.dispatchEvent(paste)) return true;
  const lines = window.document.createElement("span");
  lines.innerText = text;
  lines.style.whiteSpace = "pre-wrap";
  return window.document.execCommand("insertHTML", false, lines.outerHTML);
}

/** Sets a picker. If it does not take the value, it is left as it was and the result says what it would take. */
export function choose(element: PageElement, text: string): string | null {
  const before = element.value;
  if (element.localName === "select") {
    const options = [...element.options].filter((option) => !option.matches(":disabled"));
    const chosen = options.find(({ value }) => value === text) ?? options.find(({ label }) => label === text);
    if (!chosen) return `one of ${JSON.stringify(options.slice(0, 50).map(({ label }) => label))}`;
    element.value = chosen.value;
  } else {
    element.value = text;
    if (element.value.toLowerCase() !== text.toLowerCase()) {
      element.value = before;
      return `a valid ${element.type} value, as HTML writes it`;
    }
  }
  // React tracks writes to `value` in the page's own world. It misses this one, and so takes the event for a change.
  for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
  return null;
}

/** As `choose`, for any number of a list's options. */
export function chooseOptions(element: PageElement, texts: string[]): string | null {
  if (element.localName !== "select") return "text, and not options";
  if (!element.multiple && texts.length !== 1) return "exactly one option";
  const options = [...element.options].filter((option) => !option.matches(":disabled"));
  const chosen = texts.map(
    (text) => options.find(({ value }) => value === text) ?? options.find(({ label }) => label === text),
  );
  if (chosen.includes(undefined))
    return `options out of ${JSON.stringify(options.slice(0, 50).map(({ label }) => label))}`;
  for (const option of element.options) option.selected = chosen.includes(option);
  for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
  return null;
}

export function isFileInput(element: PageElement): boolean {
  return (element.control ?? element).matches("input[type=file]");
}

/** Why a file input does not take so many files, or null. */
export function refusalOfFiles(input: PageElement, count: number): string | null {
  if (input.matches(":disabled")) return "The file input is disabled.";
  if (input.webkitdirectory) return "The file input takes a folder.";
  return count > 1 && !input.multiple ? "The file input takes only one file." : null;
}

/** Reports the change, as leaving the field would, and says whether the field holds the text. */
export function finishTyping(element: PageElement, text: string): boolean {
  if (element.matches("input, textarea")) {
    element.dispatchEvent(new Event("change", { bubbles: true }));
    return element.value === text;
  }
  // An editable region turns white space into markup of its own choice.
  return element.textContent.replace(/\s/g, "") === text.replace(/\s/g, "");
}
