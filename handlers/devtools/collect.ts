// Reads a list that keeps only some of its rows in the DOM, a screen at a time.
import { setTimeout as sleep } from "node:timers/promises";
import { ToolError } from "toolwright/runtime";
import { invalidSelector, withElement } from "./elements.js";
import type { Handle } from "./frame.js";
import geometryInPage from "../../generated/standalone/geometry.mjs";
import listInPage from "../../generated/standalone/list.mjs";
import type { ListView, Row } from "./in-page/list.in-page.js";
import { isSameRow, Rows } from "./rows.js";
import type { Tab } from "./tab.js";
import type { Patience } from "./waiting.js";

/** Screens overlap, so that a row on the edge of one is whole in the next. */
const STEP_SCREENS = 0.9;
/** The first scrolls wait in full, to learn whether rows change after they look finished. */
const TRIAL_SCROLLS = 2;
const FAR_PIXELS = 1e8;

export interface CollectOptions {
  containerSelector: string;
  itemSelector: string;
  direction: "down" | "up";
  fromStart: boolean;
  distinct: boolean;
  maxScrolls: number;
  stableTicks: number;
  intervalMs: number;
}

export interface Collected {
  items: string[];
  scrolls: number;
  complete: boolean;
}

type Report = (scrolls: number, items: number) => void;

export function collect(tab: Tab, options: CollectOptions, patience: Patience, report: Report): Promise<Collected> {
  return tab.inTurn(() =>
    withElement(tab, options.containerSelector, { ...patience, mustShow: true }, async (container) => {
      using scroller = await container.follow(listInPage.scrollerOf);
      const collected = await new Collector(container, scroller, options, patience.signal).run(report);
      if (collected.items.length > 0) return collected;
      const message = `No element with text matches "${options.itemSelector}" inside "${options.containerSelector}".`;
      throw new ToolError(`${message} Read the container's HTML to choose a selector.`, { code: "no-element" });
    }),
  );
}

class Collector {
  /** Whether rows have been seen to start as placeholders. */
  #changesLate = false;
  readonly #rows = new Rows();
  /** Texts that stood in several rows at once, and then gave way to others. */
  readonly #placeholders = new Set<string>();

  constructor(
    private readonly container: Handle,
    private readonly scroller: Handle,
    private readonly options: CollectOptions,
    private readonly signal: AbortSignal,
  ) {}

  async run(report: Report): Promise<Collected> {
    const { direction, fromStart, maxScrolls, stableTicks, intervalMs } = this.options;
    const sign = direction === "up" ? -1 : 1;
    let view = await this.#view();
    if (fromStart && (await this.scroller.run(listInPage.scrollList, 0, -sign * FAR_PIXELS)))
      view = await this.#nextView(view, true);
    const rows = this.#rows;
    rows.add(view);
    const items = (): string[] => (this.options.distinct ? [...new Set(rows.texts)] : rows.texts);
    let [scrolls, quietTicks] = [0, 0];
    while (quietTicks < stableTicks) {
      if (scrolls >= maxScrolls) return { items: items(), scrolls, complete: false };
      const before = { view, count: rows.texts.length };
      const hasMoved = await this.scroller.run(listInPage.scrollList, sign * STEP_SCREENS, 0);
      if (hasMoved) view = await this.#nextView(view, scrolls < TRIAL_SCROLLS);
      else view = await sleep(intervalMs).then(() => this.#view());
      if (sign < 0) view = await this.#keepPlace(before.view, view);
      rows.add(view);
      const isQuiet = !hasMoved && rows.texts.length === before.count && view.height === before.view.height;
      quietTicks = isQuiet ? quietTicks + 1 : 0;
      if (!isQuiet) report(++scrolls, rows.texts.length);
    }
    return { items: items(), scrolls, complete: true };
  }

  /** Waits for the rows of a new screen: briefly if they look finished, and longer while there are none. */
  async #nextView(previous: ListView, isTrial: boolean): Promise<ListView> {
    const { intervalMs, stableTicks } = this.options;
    const started = performance.now();
    let finished: ListView | undefined;
    let doubtful: string[] = [];
    for (;;) {
      const view = await this.#view();
      const texts = shownIn(view).map(({ text }) => text);
      for (const text of doubtful) if (!texts.includes(text)) this.#placeholders.add(text);
      // Rows that are alike may be placeholders, unless their text is known from earlier screens.
      doubtful = texts.filter(
        (text, index) => texts.indexOf(text) < index && (!this.#rows.has(text) || this.#placeholders.has(text)),
      );
      const before = shownIn(previous);
      const hasNewRows = shownIn(view).some((row) => !before.some((old) => isSameRow(old, row)));
      const looksFinished = hasNewRows && view.isFilled && doubtful.length === 0;
      if (finished && shownIn(finished).some(({ text }) => !texts.includes(text))) this.#changesLate = true;
      if (looksFinished) finished ??= view;
      if (looksFinished && !isTrial && !this.#changesLate) return view;
      if (performance.now() - started >= intervalMs * (hasNewRows ? 1 : stableTicks)) return view;
    }
  }

  /** Rows that are added above a list at its top push the view past them, unless the page makes up for it. */
  async #keepPlace(before: ListView, view: ListView): Promise<ListView> {
    const growth = view.height - before.height;
    if (growth <= 0 || (await this.scroller.run(listInPage.scrollTopOf)) !== 0) return view;
    await this.scroller.run(listInPage.scrollList, 0, growth);
    return this.#nextView(view, false);
  }

  async #view(): Promise<ListView> {
    const { itemSelector, direction } = this.options;
    this.signal.throwIfAborted();
    await this.container.frame.run(geometryInPage.nextPaint);
    const view = await this.container.run(listInPage.viewList, this.scroller, itemSelector, direction === "up");
    if (!view) throw invalidSelector(itemSelector);
    return view;
  }
}

function shownIn(view: ListView): Row[] {
  return view.rows.filter(({ isShown }) => isShown);
}
