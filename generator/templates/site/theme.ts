import { withStorage } from "./storage.js";

const KEY = "toolwright-theme";
const root = document.documentElement;
const system = matchMedia("(prefers-color-scheme: dark)");

export function restoreTheme(): void {
  const chosen = withStorage(() => localStorage.getItem(KEY));
  if (chosen) root.dataset.theme = chosen;
}

export function wireTheme(button: HTMLElement): void {
  const isDark = (): boolean => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
  const show = (): void => button.setAttribute("aria-pressed", String(isDark()));
  button.addEventListener("click", () => {
    const theme = isDark() ? "light" : "dark";
    root.dataset.theme = theme;
    // A reader who goes back to the system's theme follows the system again.
    withStorage(() => (isDark() === system.matches ? localStorage.removeItem(KEY) : localStorage.setItem(KEY, theme)));
    show();
  });
  system.addEventListener("change", show);
  show();
}
