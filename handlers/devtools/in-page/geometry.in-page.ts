import type { Box, PageElement, PageWindow, Point } from "./dom.js";

declare const window: PageWindow;

/** The middle of what shows of an element, in its frame's viewport, or in words why nothing does. */
export function centreOf(element: PageElement): Point | string {
  if (!element.checkVisibility({ visibilityProperty: true }) && element.localName === "input") return "is not visible";
  // A link that wraps has a box for each line, and the middle of them all may be outside it.
  for (const rect of [...element.getClientRects(), element.getBoundingClientRect()]) {
    const [left, right] = [Math.max(rect.left, 0), Math.min(rect.right, window.innerWidth)];
    const [top, bottom] = [Math.max(rect.top, 0), Math.min(rect.bottom, window.innerHeight)];
    if (left < right && top < bottom) return { x: (left + right) / 2, y: (top + bottom) / 2 };
  }
  return "is outside the viewport";
}

/** A point at which a click on one of a control's labels goes to the control, and not to a link in the label. */
export function pointOnLabel(control: PageElement): Point | null {
  for (const label of control.labels ?? []) {
    for (const { left, top, width, height } of label.getClientRects()) {
      for (const x of [width / 2, Math.min(8, width / 4), width - Math.min(8, width / 4)]) {
        const point = { x: left + x, y: top + height / 2 };
        const hit = label.getRootNode().elementFromPoint(point.x, point.y);
        if (hit?.closest("label, a[href], button, input, select, textarea") === label) return point;
      }
    }
  }
  return null;
}

export function isDisabled(element: PageElement): boolean {
  return element.closest(":is(button, input, select, textarea):disabled, [aria-disabled=true]") !== null;
}

/** What would keep a click at this point from the element, in words, or null. */
export function obstacleAt(element: PageElement, { x, y }: Point): string | null {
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

/** False if it has no label that shows. */
export function scrollToLabel(control: PageElement): boolean {
  const label = [...(control.labels ?? [])].find((each) => each.checkVisibility());
  label?.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  return label !== undefined;
}

export function scrollIntoSight(element: PageElement): void {
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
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
