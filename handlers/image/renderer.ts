// One offline Chromium for the whole server. It draws a page at a time, and stops when it has had no work for a while.
import type { ReadOnlyContext } from "toolwright/runtime";
import { type Chromium, launchChromium } from "../devtools/launch.js";
import { openPage, type Viewport } from "../devtools/open-page.js";
import type { Tab } from "../devtools/tab.js";

const IDLE_MS = 60_000;

type RenderContext = Pick<ReadOnlyContext<{ chromiumPath?: string }>, "config" | "spawn" | "signal">;

export class Renderer {
  #chromium: Chromium | undefined;
  #idle: NodeJS.Timeout | undefined;
  #lastTurn: Promise<unknown> = Promise.resolve();

  /** Lends a new page, which is closed when the work or the call ends. */
  withPage<T>(ctx: RenderContext, viewport: Viewport, work: (tab: Tab) => Promise<T>): Promise<T> {
    return this.#inTurn(async () => {
      ctx.signal.throwIfAborted();
      clearTimeout(this.#idle);
      try {
        return await usePage(await openPage((await this.#running(ctx)).connection, viewport), ctx.signal, work);
      } finally {
        this.#idle = setTimeout(() => void this.close(), IDLE_MS).unref();
      }
    });
  }

  close(): Promise<void> {
    return this.#inTurn(() => this.#stop());
  }

  async #running({ spawn, config }: RenderContext): Promise<Chromium> {
    if (this.#chromium?.connection.isOpen) return this.#chromium;
    await this.#stop();
    this.#chromium = await launchChromium(spawn, { program: config.chromiumPath, headless: true, offline: true });
    return this.#chromium;
  }

  async #stop(): Promise<void> {
    clearTimeout(this.#idle);
    const chromium = this.#chromium;
    this.#chromium = undefined;
    await chromium?.stop();
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const turn = this.#lastTurn.then(work);
    this.#lastTurn = turn.catch(() => {});
    return turn;
  }
}

async function usePage<T>(tab: Tab, signal: AbortSignal, work: (tab: Tab) => Promise<T>): Promise<T> {
  // Closing fails the commands under way, so the next call does not wait behind a cancelled one.
  const close = (): void => tab.channel.connection.browser.post("Target.closeTarget", { targetId: tab.id });
  signal.addEventListener("abort", close);
  try {
    signal.throwIfAborted();
    await tab.ready();
    return await work(tab);
  } finally {
    signal.removeEventListener("abort", close);
    close();
  }
}

export default function setup(): { renderer: Renderer } {
  return { renderer: new Renderer() };
}
