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

/** True from the moment that a script closes the window, which is before the browser says so. */
export function isClosing(): boolean {
  return window.closed;
}

/** Downloads the document, if it is a file that the browser shows. */
export function downloadUnlessPage(): void {
  const { document, location } = window;
  if (document.contentType.includes("html")) return;
  // In an SVG or XML document, createElement would not make an HTML link.
  const link = document.implementation.createHTMLDocument().createElement("a");
  link.href = location.href;
  link.download = "";
  document.importNode(link, false).click();
}

/** The rendered text of an element or a document, in pieces, with each frame's element where its text belongs. */
export function textAndFrames(start: PageElement): (string | PageElement)[] {
  const root = start.nodeType === 9 ? (window.document.body ?? window.document.documentElement) : start;
  if (!root) return [];
  const isFrame = (node: PageElement): boolean => node.localName === "iframe" || node.localName === "frame";
  const childrenOf = (node: PageElement): PageElement[] => {
    const assigned = node.assignedNodes?.() ?? [];
    return assigned.length > 0 ? assigned : [...(node.shadowRoot ?? node).childNodes];
  };
  // The browser's own innerText is kept for every element that has nothing in it which that would miss.
  const mixed = new Set<PageElement>();
  const mark = (node: PageElement): boolean => {
    const holdsOne = childrenOf(node).map(mark).includes(true);
    if (holdsOne || node.shadowRoot || node.assignedNodes || isFrame(node)) mixed.add(node);
    return mixed.has(node);
  };
  if (!mark(root)) return [root.innerText ?? root.textContent];

  const parts: (string | PageElement)[] = [];
  /** What must stand before the next piece. */
  let gap = "";
  const gaps = ["", " ", "\t", "\n", "\n\n"];
  const separate = (wanted: string): void => {
    if (gaps.indexOf(wanted) > gaps.indexOf(gap)) gap = wanted;
  };
  const put = (piece: string | PageElement): void => {
    if (piece === "") return;
    if (parts.length > 0) parts.push(`${parts.pop() as string}${gap}`);
    if (typeof piece !== "string") parts.push(piece, "");
    else if (parts.length > 0) parts.push(`${parts.pop() as string}${piece}`);
    else parts.push(piece);
    gap = "";
  };
  const readText = (text: string, whiteSpace: string): void => {
    if (/^(pre|break)/.test(whiteSpace)) return put(text);
    if (/^\s/.test(text)) separate(" ");
    put(text.replace(/\s+/g, " ").trim());
    if (/\s$/.test(text)) separate(" ");
  };
  const read = (element: PageElement): void => {
    const { display, visibility, whiteSpace } = window.getComputedStyle(element);
    if (display !== "contents" && !element.checkVisibility()) return;
    const isInline = /^(inline|contents|ruby)/.test(display) && !isFrame(element) && element.localName !== "br";
    const edge = isInline ? "" : display === "table-cell" ? "\t" : element.localName === "p" ? "\n\n" : "\n";
    separate(edge);
    if (isFrame(element)) put(visibility === "visible" ? element : "");
    else if (!mixed.has(element) && !isInline) put(element.innerText ?? "");
    else if (!element.matches("textarea")) {
      for (const child of childrenOf(element)) {
        if (child.nodeType === 1) read(child);
        if (child.nodeType === 3 && visibility === "visible") readText(child.textContent, whiteSpace);
      }
    }
    separate(edge);
  };
  read(root);
  return parts.length > 0 || root.checkVisibility() ? parts : [root.textContent];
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
