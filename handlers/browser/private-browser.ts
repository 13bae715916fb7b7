// A session's own Chromium, which has one page and is started by the first tool that needs it.
import { type ReadOnlyContext, ToolError } from "toolwright/runtime";
import { refuseOutsideFiles } from "../devtools/addresses.js";
import { type Chromium, launchChromium } from "../devtools/launch.js";
import { openPage, type Viewport } from "../devtools/open-page.js";
import type { Tab } from "../devtools/tab.js";

const SESSION_KEY = "toolwright.browser";

type BrowserContext = Pick<ReadOnlyContext<{ chromiumPath?: string }>, "session" | "config" | "spawn" | "workspace">;

export interface Choices extends Viewport {
  headless: boolean;
}

export class PrivateBrowser {
  choices: Choices = { width: 1280, height: 800, headless: true };
  #chromium: Chromium | undefined;
  #tab: Tab | undefined;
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
    if (!this.#tab?.channel.ended) return;
    this.#tab = undefined;
    const message = "The browser or its page has closed since the last call. Navigate to start again.";
    throw new ToolError(message, { code: "browser-lost" });
  }

  /** The page, whatever state it is in. */
  tab(ctx: BrowserContext): Promise<Tab> {
    return this.#inOrder(async () => {
      if (this.#tab && !this.#tab.channel.ended) return this.#tab;
      return this.#start(ctx, this.choices);
    });
  }

  /** The choices are kept only if they work. */
  restart(ctx: BrowserContext, choices: Choices): Promise<void> {
    return this.#inOrder(async () => {
      await this.#stop();
      await this.#start(ctx, choices);
      this.choices = choices;
    });
  }

  close(): Promise<void> {
    return this.#inOrder(() => this.#stop());
  }

  async #start({ spawn, config }: BrowserContext, { headless, ...viewport }: Choices): Promise<Tab> {
    if (this.#hasEnded) throw new Error("The session has ended.");
    if (!this.#chromium?.connection.isOpen) {
      await this.#stop();
      this.#chromium = await launchChromium(spawn, { program: config.chromiumPath, headless });
    }
    this.#tab = await openPage(this.#chromium.connection, viewport);
    return this.#tab;
  }

  async #stop(): Promise<void> {
    const chromium = this.#chromium;
    this.#chromium = this.#tab = undefined;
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
