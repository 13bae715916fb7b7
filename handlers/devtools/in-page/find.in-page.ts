import type { PageElement, PageRoot, PageWindow } from "./dom.js";

declare const window: PageWindow;

export type Absence = "missing" | "hidden" | "invalid";

/**
 * The first match under a node, open shadow roots included. With no selector, the node itself. A hidden match of
 * `mayHide` will do if no other shows.
 */
export function findElement(
  node: PageElement,
  selector: string | null,
  mustShow: boolean,
  mayHide: string | null,
): PageElement | Absence {
  // Neither test depends on `offsetParent`, which a fixed element lacks.
  const shows = (element: PageElement): boolean => {
    if (window.getComputedStyle(element).display === "contents")
      return [...element.querySelectorAll(":scope > *")].some(shows);
    const { width, height } = element.getBoundingClientRect();
    return width > 0 && height > 0 && element.checkVisibility({ visibilityProperty: true });
  };
  function* matches(root: PageElement | PageRoot): Generator<PageElement> {
    yield* root.querySelectorAll(selector!);
    for (const { shadowRoot } of [root as PageElement, ...root.querySelectorAll("*")])
      if (shadowRoot) yield* matches(shadowRoot);
  }

  if (!node.isConnected) return "missing";
  const self = node.nodeType === 3 ? (node.parentElement ?? node.getRootNode().host!) : node;
  let absence: Absence = "missing";
  let hidden: PageElement | undefined;
  try {
    for (const element of selector === null ? [self] : matches(self)) {
      if (!mustShow || shows(element)) return element;
      if (mayHide && element.matches(mayHide)) hidden ??= element;
      absence = "hidden";
    }
  } catch (error) {
    if ((error as Error).name !== "SyntaxError") throw error;
    return "invalid";
  }
  return hidden ?? absence;
}
