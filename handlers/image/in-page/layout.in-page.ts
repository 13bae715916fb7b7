// Sent to the page as source, so each function may use only its arguments and the page's globals.
import type { PageElement, PageWindow } from "../../devtools/in-page/dom.js";

declare const window: PageWindow & { document: { fonts: { ready: Promise<unknown> } } };

export async function whenLoaded(): Promise<void> {
  const { document } = window;
  // A picture that waits to be scrolled to would never come.
  for (const lazy of document.querySelectorAll("[loading=lazy]")) lazy.removeAttribute("loading");
  while (document.readyState !== "complete") await new Promise((resolve) => setTimeout(resolve, 5));
  // Fonts are asked for by layout.
  document.documentElement.getBoundingClientRect();
  await document.fonts.ready;
  const pictures = document.querySelectorAll("img") as Iterable<PageElement & { decode(): Promise<void> }>;
  await Promise.allSettled(Array.from(pictures, (picture) => picture.decode()));
}

export function contentHeight(): number {
  const { documentElement: root, scrollingElement } = window.document;
  return Math.ceil(Math.max(root.getBoundingClientRect().height, scrollingElement?.scrollHeight ?? 0));
}

/** Whether all that is marked `data-words` lies on the canvas. */
export function wordsFit(): boolean {
  return Array.from(window.document.querySelectorAll("[data-words]")).every((words) => {
    const { left, top, right, bottom } = words.getBoundingClientRect();
    return left >= 0 && top >= 0 && right <= window.innerWidth && bottom <= window.innerHeight;
  });
}
