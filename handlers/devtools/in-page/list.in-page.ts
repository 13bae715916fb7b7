import type { PageElement, PageWindow } from "./dom.js";

declare const window: PageWindow;

export interface Row {
  text: string;
  /** Its distance from the end of the list that the scrolling leads away from. */
  place: number;
  left: number;
  isShown: boolean;
}

export interface ListView {
  /** All items in the DOM, in the direction of travel. */
  rows: Row[];
  /** Whether items reach the edge of the view that the scrolling leads to. */
  isFilled: boolean;
  height: number;
}

/** The element that moves when this one is scrolled over: itself, an ancestor, or the page. */
export function scrollerOf(container: PageElement): PageElement {
  const { body, documentElement, scrollingElement } = window.document;
  const scrolls = (node: PageElement): boolean =>
    node.scrollHeight > node.clientHeight &&
    (node === container ? /auto|scroll|hidden/ : /auto|scroll/).test(window.getComputedStyle(node).overflowY) &&
    // The body passes its overflow on to the page, unless the root has one of its own.
    (node !== body || window.getComputedStyle(documentElement).overflowY !== "visible");
  for (let node: PageElement | null = container; node && node !== documentElement; node = node.parentElement)
    if (scrolls(node)) return node;
  return scrollingElement ?? documentElement;
}

/** Scrolls by some screens and some pixels, and says whether anything moved. */
export function scrollList(scroller: PageElement, screens: number, pixels: number): boolean {
  const before = scroller.scrollTop;
  scroller.scrollBy({ top: screens * scroller.clientHeight + pixels, behavior: "instant" });
  return Math.abs(scroller.scrollTop - before) >= 1;
}

export function scrollTopOf(scroller: PageElement): number {
  return scroller.scrollTop;
}

/** Null if the selector is not valid. */
export function viewList(
  container: PageElement,
  scroller: PageElement,
  itemSelector: string,
  isUp: boolean,
): ListView | null {
  let elements: PageElement[];
  try {
    elements = [...container.querySelectorAll(itemSelector)];
  } catch {
    return null;
  }
  const top = scroller === window.document.scrollingElement ? 0 : scroller.getBoundingClientRect().top;
  const bottom = top + scroller.clientHeight;
  // A list that recycles its rows keeps them in no order, so their places decide.
  const items = elements
    .map((item) => ({
      text: (item.innerText ?? item.textContent).replace(/\s+/g, " ").trim(),
      rect: item.getBoundingClientRect(),
    }))
    .filter(({ text, rect }) => text && rect.height > 0)
    .toSorted((a, b) => a.rect.top - b.rect.top);
  if (isUp) items.reverse();
  const shows = ({ rect }: (typeof items)[number]): boolean => rect.bottom > top && rect.top < bottom;
  const last = items.findLast(shows)?.rect;
  const { scrollTop, scrollHeight } = scroller;
  return {
    rows: items.map((item) => {
      const offset = item.rect.top - top + scrollTop;
      return {
        text: item.text,
        place: isUp ? scrollHeight - offset : offset,
        left: item.rect.left,
        isShown: shows(item),
      };
    }),
    isFilled: last !== undefined && (isUp ? last.top - top : bottom - last.bottom) < last.height,
    height: scroller.scrollHeight,
  };
}
