// The part of the DOM that the functions in this folder touch. TypeScript's own types would make `document` a global of
// the server too.

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

interface Rect extends Box {
  top: number;
  right: number;
  bottom: number;
  left: number;
}

export interface PageRoot {
  host?: PageElement;
  childNodes: Iterable<PageElement>;
  activeElement: PageElement | null;
  querySelectorAll(selector: string): Iterable<PageElement>;
  elementFromPoint(x: number, y: number): PageElement | null;
}

/** Members of particular elements are here too, to be read once `localName` is known. */
export interface PageElement {
  nodeType: number;
  localName: string;
  id: string;
  classList: Iterable<string>;
  isConnected: boolean;
  isContentEditable: boolean;
  parentElement: PageElement | null;
  parentNode: PageElement | null;
  assignedSlot: PageElement | null;
  host?: PageElement;
  shadowRoot: PageRoot | null;
  innerText?: string;
  style: { whiteSpace: string };
  textContent: string;
  innerHTML: string;
  outerHTML: string;
  clientLeft: number;
  clientTop: number;
  clientHeight: number;
  offsetWidth: number;
  scrollTop: number;
  scrollHeight: number;
  type: string;
  value: string;
  label: string;
  maxLength: number;
  readOnly?: boolean;
  control?: PageElement | null;
  labels?: Iterable<PageElement> | null;
  multiple: boolean;
  selected: boolean;
  webkitdirectory: boolean;
  href: string;
  download: string;
  childNodes: Iterable<PageElement>;
  assignedNodes?(): PageElement[];
  click(): void;
  options: Iterable<PageElement>;
  querySelectorAll(selector: string): Iterable<PageElement>;
  matches(selector: string): boolean;
  closest(selector: string): PageElement | null;
  contains(other: PageElement | null): boolean;
  getRootNode(): PageRoot;
  checkVisibility(options?: object): boolean;
  getBoundingClientRect(): Rect;
  getClientRects(): Iterable<Rect>;
  getAttributeNames(): string[];
  removeAttribute(name: string): void;
  remove(): void;
  scrollIntoView(options: object): void;
  scrollBy(options: object): void;
  focus(): void;
  select(): void;
  setSelectionRange(start: number, end: number): void;
  dispatchEvent(event: Event): boolean;
}

export interface PageDocument extends PageRoot {
  title: string;
  readyState: string;
  contentType: string;
  documentElement: PageElement;
  body: PageElement | null;
  scrollingElement: PageElement | null;
  implementation: { createHTMLDocument(): PageDocument };
  createElement(name: string): PageElement;
  importNode(node: PageElement, deep: boolean): PageElement;
  execCommand(command: string, showUi: boolean, value: string): boolean;
}

export interface PageWindow {
  document: PageDocument;
  location: { href: string };
  closed: boolean;
  innerWidth: number;
  innerHeight: number;
  performance: { getEntriesByType(type: "navigation"): { domContentLoadedEventEnd: number; responseStatus: number }[] };
  DataTransfer: new () => { setData(type: string, data: string): void };
  ClipboardEvent: new (type: string, options: object) => Event;
  getComputedStyle(
    element: PageElement,
  ): Record<"overflowY" | "paddingLeft" | "paddingTop" | "display" | "visibility" | "whiteSpace", string>;
  getSelection(): { selectAllChildren(element: PageElement): void };
  requestAnimationFrame(callback: () => void): void;
}
