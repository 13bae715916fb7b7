import type { PageElement, PageWindow } from "./dom.js";

declare const window: PageWindow;

export interface Loaded {
  url: string;
  title: string;
  status?: number;
}

/** Undefined until DOMContentLoaded has been handled. */
export function loadedDocument(): Loaded | undefined {
  const { document, location, performance } = window;
  const [timing] = performance.getEntriesByType("navigation");
  if (document.readyState !== "complete" && !timing?.domContentLoadedEventEnd) return undefined;
  const status = location.href.startsWith("http") ? timing?.responseStatus : undefined;
  return { url: location.href, title: document.title, status: status || undefined };
}

export function innerText(element: PageElement): string {
  return element.innerText ?? element.textContent;
}

export function innerHtml(element: PageElement): string {
  return element.innerHTML;
}

/** Outer HTML without the elements and attributes that tell a reader nothing. */
export function cleanedHtml(element: PageElement): string {
  // A copy in the live document would load its images and construct its custom elements.
  const copy = window.document.implementation.createHTMLDocument().importNode(element, true);
  for (const noise of copy.querySelectorAll("script, style, svg, link, meta, noscript")) noise.remove();
  const kept = /^(id|class|href|src|alt|title|role|name|value|type|data-.*|aria-.*)$/;
  for (const descendant of copy.querySelectorAll("*"))
    for (const name of descendant.getAttributeNames()) if (!kept.test(name)) descendant.removeAttribute(name);
  return copy.outerHTML;
}
