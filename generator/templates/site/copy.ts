import { element } from "./dom.js";

const SHOWN_MS = 1500;

export function addCopyButton(figure: HTMLElement): void {
  const code = figure.querySelector("pre")!;
  const button = element("button", { type: "button", ariaLive: "polite" }, "Copy");
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = "Copied";
    } catch {
      // Plain HTTP from another machine has no clipboard, so the reader's own keys must do it.
      getSelection()?.selectAllChildren(code);
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), SHOWN_MS);
  };
  button.addEventListener("click", () => void copy());
  figure.querySelector("figcaption")!.append(button);
}

export function figure(caption: string, text: string): HTMLElement {
  const made = element(
    "figure",
    { className: "code" },
    element("figcaption", {}, element("span", {}, caption)),
    element("pre", { tabIndex: 0 }, element("code", {}, text)),
  );
  addCopyButton(made);
  return made;
}
