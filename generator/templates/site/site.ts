// The script of every page. It runs before the first paint, so that a chosen theme does not flash.
import { addCopyButton } from "./copy.js";
import { all } from "./dom.js";
import { wireSearch } from "./search.js";
import { restoreTheme, wireTheme } from "./theme.js";

restoreTheme();
document.documentElement.classList.add("has-script");

document.addEventListener("DOMContentLoaded", () => {
  wireTheme(document.getElementById("theme")!);
  all("figure.code").forEach(addCopyButton);
  all<HTMLFormElement>("#filters").forEach(wireSearch);
});

document.addEventListener("keydown", (event) => {
  const isTyping = (event.target as Element).matches("input[type=search], textarea, select");
  if (event.key !== "/" || isTyping || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  document.getElementById("search")!.focus();
});
