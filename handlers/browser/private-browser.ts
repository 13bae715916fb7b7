// A session's own Chromium, which is started by the first tool that needs it.
import { type ReadOnlyContext, ToolError } from "toolwright/runtime";
import { refuseOutsideFiles } from "../devtools/addresses.js";
import { describeTab } from "../devtools/aftermath.js";
import { type Chromium, launchChromium } from "../devtools/launch.js";
import type { TabInfo } from "../devtools/offspring.js";
import type { Viewport } from "../devtools/open-page.js";
import type { Tab } from "../devtools/tab.js";
import { Tabs } from "./tabs.js";

const SESSION_KEY = "toolwright.browser";

export type BrowserContext = Pick<
  ReadOnlyContext<{ chromiumPath?: string }>,
  "session" | "config" | "spawn" | "workspace"
>;

export interface Choices extends Viewport {
  headless: boolean;
}

export class PrivateBrowser {
  choices: Choices = { width: 1280, height: 800, headless: true };
  #chromium: Chromium | undefined;
  #tabs: Tabs | undefined;
  #hasEnded = false;
  #lastChange: Promise<unknown> = Promise.resolve();

  static of({ session }: BrowserContext): PrivateBrowser {
    const known = session.get<PrivateBrowser>(SESSION_KEY);
    if (known) return known;
    const browser = new PrivateBrowser();
    session.set(SESSION_KEY, browser);
    session.onEnd(() => {
      browser.#hasEnded = true;
      return browser.close();
    });
    return browser;
  }

  /** Says once that the page is gone, since a new blank one would pass for it. */
  reportLoss(): void {
    const tabs = this.#tabs;
    if (!tabs?.current?.channel.ended || tabs.open.length > 0) return;
    tabs.current = undefined;
    const message = "The browser or its page has closed since the last call. Navigate to start again.";
    throw new ToolError(message, { code: "browser-lost" });
  }

  /** Gives up a tab that has closed, if another is open, and says for which. */
  async leave(closed: Tab): Promise<TabInfo | undefined> {
    const tabs = this.#tabs;
    if (!tabs?.open.some((tab) => tab !== closed)) return undefined;
    const tab = tabs.current === closed ? tabs.leaveClosed() : tabs.current;
    return tab && { id: tab.id, ...(await tab.info()) };
  }

  /** The current tab, whatever state it is in. */
  tab(ctx: BrowserContext): Promise<Tab> {
    return this.#inOrder(async () => {
      const tabs = await this.#start(ctx, this.choices);
      if (tabs.current && !tabs.current.channel.ended) return tabs.current;
      const next = tabs.current && (await this.leave(tabs.current));
      if (!next) return tabs.add();
      // The call was meant for the closed tab, and could do harm in another.
      const message = `The tab has closed, so nothing was done. The current tab is now ${describeTab(next)}`;
      throw new ToolError(message, { code: "tab-closed" });
    });
  }

  tabs(ctx: BrowserContext): Promise<Tabs> {
    return this.#inOrder(() => this.#start(ctx, this.choices));
  }

  /** The choices are kept only if they work. */
  restart(ctx: BrowserContext, choices: Choices): Promise<void> {
    return this.#inOrder(async () => {
      await this.#stop();
      await (await this.#start(ctx, choices)).add();
      this.choices = choices;
    });
  }

  close(): Promise<void> {
    return this.#inOrder(() => this.#stop());
  }

  async #start({ spawn, config }: BrowserContext, { headless, ...viewport }: Choices): Promise<Tabs> {
    if (this.#hasEnded) throw new Error("The session has ended.");
    if (!this.#chromium?.connection.isOpen) {
      await this.#stop();
      this.#chromium = await launchChromium(spawn, { program: config.chromiumPath, headless });
    }
    this.#tabs ??= await Tabs.watch(this.#chromium.connection, viewport);
    return this.#tabs;
  }

  async #stop(): Promise<void> {
    const chromium = this.#chromium;
    this.#chromium = this.#tabs = undefined;
    await chromium?.stop();
  }

  /** Calls that come together must not start a Chromium each. */
  #inOrder<T>(change: () => Promise<T>): Promise<T> {
    const done = this.#lastChange.then(change);
    this.#lastChange = done.catch(() => {});
    return done;
  }
}

/** The session's page, once it answers and may be read. */
export async function readyPage(ctx: BrowserContext): Promise<Tab> {
  const browser = PrivateBrowser.of(ctx);
  browser.reportLoss();
  const tab = await browser.tab(ctx);
  await tab.ready();
  await refuseOutsideFiles(tab, ctx);
  return tab;
}
