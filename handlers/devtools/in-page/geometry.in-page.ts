import type { Box, PageElement, PageWindow, Point } from "./dom.js";

declare const window: PageWindow;

/** The middle of what shows of an element, in its frame's viewport. */
export function centreOf(element: PageElement): Point | null {
  // A link that wraps has a box for each line, and the middle of them all may be outside it.
  for (const rect of [...element.getClientRects(), element.getBoundingClientRect()]) {
    const [left, right] = [Math.max(rect.left, 0), Math.min(rect.right, window.innerWidth)];
    const [top, bottom] = [Math.max(rect.top, 0), Math.min(rect.bottom, window.innerHeight)];
    if (left < right && top < bottom) return { x: (left + right) / 2, y: (top + bottom) / 2 };
  }
  return null;
}

/** What would keep a click at this point from the element, in words, or null. */
export function obstacleAt(element: PageElement, { x, y }: Point): string | null {
  if (element.closest(":is(button, input, select, textarea):disabled, [aria-disabled=true]")) return "is disabled";
  const hit = element.getRootNode().elementFromPoint(x, y);
  if (!hit) return "is outside the viewport";
  for (let node: PageElement | null | undefined = hit; node; node = node.assignedSlot ?? node.parentNode ?? node.host)
    if (node === element || node.control === element) return null;
  // Slotted text is reported as its host.
  if (hit === element.getRootNode().host) return null;
  const classes = [...hit.classList].slice(0, 2).map((name) => `.${name}`);
  return `is covered by ${hit.localName}${hit.id ? `#${hit.id}` : classes.join("")}`;
}

export function scrollToMiddle(element: PageElement): void {
  element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
}

export function boxOf(element: PageElement): Box {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x, y, width, height };
}

/** Takes a point of the frame that this element holds to the viewport of the element's own. */
export function outOfFrame(owner: PageElement, { x, y }: Point): Point {
  const { left, top, width } = owner.getBoundingClientRect();
  const { paddingLeft, paddingTop } = window.getComputedStyle(owner);
  const scale = width / owner.offsetWidth || 1;
  return {
    x: left + (owner.clientLeft + Number.parseFloat(paddingLeft) + x) * scale,
    y: top + (owner.clientTop + Number.parseFloat(paddingTop) + y) * scale,
  };
}

/** Resolves once the page has drawn. A frame that is out of sight never draws, hence the timer. */
export function nextPaint(): Promise<void> {
  return new Promise((resolve) => {
    window.requestAnimationFrame(() => window.requestAnimationFrame(() => resolve()));
    setTimeout(resolve, 100);
  });
}
