// The tabs and downloads that a tab starts. They are kept until a result tells of them, since some come after their call.
import contentInPage from "../../generated/standalone/content.mjs";
import type { Connection } from "./connection.js";
import { type Download, Downloads } from "./downloads.js";
import type { Tab } from "./tab.js";
import { poll, within } from "./waiting.js";

/** A window that is announced may be blocked, or be one that is open already. */
const APPEAR_MS = 1000;
const LOAD_MS = 5000;
const MOST_KEPT = 50;

export interface TabInfo {
  id: string;
  url: string;
  title: string;
}

const discovering = new WeakMap<Connection, Promise<unknown>>();

export class Offspring {
  static readonly #all = new WeakMap<Tab, Offspring>();
  readonly browserDownloads: Downloads;
  #tabs: string[] = [];
  #downloads: Download[] = [];
  /** During an action: whether the page has asked for a window, and the tabs that have appeared. */
  #action: { isAnnounced: boolean; hasOpened: boolean; strays: string[] } | undefined;

  static async of(tab: Tab): Promise<Offspring> {
    const { connection } = tab.channel;
    // The tabs that are open already are announced before the answer, and so before we listen.
    if (!discovering.has(connection))
      discovering.set(
        connection,
        connection.browser.send("Target.setDiscoverTargets", { discover: true }).catch(() => {}),
      );
    await discovering.get(connection);
    if (!Offspring.#all.has(tab)) Offspring.#all.set(tab, new Offspring(tab));
    return Offspring.#all.get(tab)!;
  }

  private constructor(private readonly tab: Tab) {
    const { connection } = tab.channel;
    this.browserDownloads = Downloads.of(connection, tab.options.downloads ?? "deny");
    tab.onFrames("Page.windowOpen", () => this.#announce());
    tab.onFrames<{ disposition: string }>("Page.frameRequestedNavigation", ({ disposition }) => {
      if (disposition === "newTab" || disposition === "newWindow") this.#announce();
    });
    type Created = { targetInfo: { targetId: string; type: string; openerId?: string } };
    const stops = [
      connection.browser.on<Created>("Target.targetCreated", ({ targetInfo: { targetId, type, openerId } }) => {
        if (type !== "page") return;
        // A link that is opened with a modifier key has no opener, but the page announces it.
        if (openerId ? openerId === tab.id : this.#action?.isAnnounced) this.#add(targetId);
        else if (!openerId) this.#action?.strays.push(targetId);
      }),
      connection.browser.on<Download>("Browser.downloadWillBegin", (download) => {
        if (this.owns(download)) this.#downloads = [...this.#downloads, download].slice(-MOST_KEPT);
      }),
      connection.browser.on<{ targetId: string }>("Target.targetDestroyed", ({ targetId }) => {
        if (targetId === tab.id) for (const stop of stops) stop();
      }),
    ];
  }

  /** Lasts for an action. At other times, a tab with no opener is the user's own. */
  expectTabs(): Disposable {
    this.#action = { isAnnounced: false, hasOpened: false, strays: [] };
    return { [Symbol.dispose]: () => (this.#action = undefined) };
  }

  owns({ frameId }: Download): boolean {
    return this.tab.urls.has(frameId) || frameId === this.tab.id || this.#tabs.includes(frameId);
  }

  /** The new tabs, once they have loaded. One that only served to start a download is left out. */
  async takeTabs(signal: AbortSignal): Promise<TabInfo[]> {
    const action = this.#action;
    if (action?.isAnnounced) await poll({ timeoutMs: APPEAR_MS, signal }, async () => action.hasOpened || undefined);
    const ids = this.#tabs;
    const tabs = await Promise.all(ids.map((id) => this.#loaded(id, signal)));
    this.#tabs = this.#tabs.filter((id) => !ids.includes(id));
    return tabs.filter((tab) => tab !== undefined);
  }

  takeDownloads(): Download[] {
    return this.#downloads.splice(0);
  }

  #announce(): void {
    if (!this.#action) return;
    this.#action.isAnnounced = true;
    // The browser may tell of the tab before the page does.
    for (const id of this.#action.strays.splice(0)) this.#add(id);
  }

  #add(id: string): void {
    this.#tabs = [...this.#tabs, id].slice(-MOST_KEPT);
    if (!this.#action) return;
    this.#action.hasOpened = true;
    // A dialog that opens before we are attached could not be answered.
    this.tab.options.findTab?.(id).catch(() => {});
  }

  async #loaded(id: string, signal: AbortSignal): Promise<TabInfo | undefined> {
    const tab = await this.tab.options.findTab?.(id).catch(() => undefined);
    if (!tab) return undefined;
    const isDownload = (): boolean => this.#downloads.some(({ frameId }) => frameId === id);
    const loading = poll<unknown>({ timeoutMs: LOAD_MS, signal }, async () => {
      if (isDownload()) return true;
      // Until its first document arrives, a tab has no address.
      return (await tab.info()).url && !tab.isLeaving ? tab.main.run(contentInPage.loadedDocument) : undefined;
    });
    // A tab that is slow, or held by a dialog, is still worth telling of.
    await within(LOAD_MS, loading).catch(() => {});
    const info = await tab.info().catch(() => undefined);
    return info && (info.url || !isDownload()) ? { id, ...info } : undefined;
  }
}
