// The tabs of a private Chromium, and which of them the tools act on.
import { ToolError } from "toolwright/runtime";
import type { Connection } from "../devtools/connection.js";
import { resize, type Viewport } from "../devtools/open-page.js";
import { Tab, type TabOptions } from "../devtools/tab.js";
import { poll } from "../devtools/waiting.js";

const PATIENCE = { timeoutMs: 5000, signal: new AbortController().signal };

interface Attached {
  sessionId: string;
  targetInfo: { targetId: string; type: string; openerId?: string };
}

export class Tabs {
  current: Tab | undefined;
  #all: Tab[] = [];
  readonly #openers = new WeakMap<Tab, string | undefined>();
  readonly #options: TabOptions = {
    findTab: (id) => this.#attached(id),
    tabAdvice: "To work in it, give its id to browser_tabs as select.",
  };

  /** A new tab waits until we have it, so that not even its first dialog goes unanswered. */
  static async watch(connection: Connection, viewport: Viewport): Promise<Tabs> {
    // The blank tab that Chromium starts with is none of ours, so it must be there before we listen.
    await poll(PATIENCE, async () => {
      const { targetInfos } = await connection.browser.send<{ targetInfos: { type: string }[] }>("Target.getTargets");
      return targetInfos.find(({ type }) => type === "page");
    });
    const params = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true, filter: [{ type: "page" }] };
    await connection.browser.send("Target.setAutoAttach", params);
    return new Tabs(connection, viewport);
  }

  private constructor(
    private readonly connection: Connection,
    private readonly viewport: Viewport,
  ) {
    connection.browser.on<Attached>("Target.attachedToTarget", (attached) => {
      const { targetId, type, openerId } = attached.targetInfo;
      // The frames that a tab attaches to are announced here too.
      if (type !== "page") return;
      const tab = new Tab(connection.channelOf(attached.sessionId), targetId, this.#options);
      this.#all = [...this.open, tab];
      this.#openers.set(tab, openerId);
      resize(tab, viewport).catch(() => {});
      tab.channel.post("Runtime.runIfWaitingForDebugger");
    });
  }

  /** Oldest first. */
  get open(): Tab[] {
    return this.#all.filter(({ channel }) => !channel.ended);
  }

  async add(): Promise<Tab> {
    const blank = { url: "about:blank" };
    const { targetId } = await this.connection.browser.send<{ targetId: string }>("Target.createTarget", blank);
    const tab = await this.#attached(targetId);
    await resize(tab, this.viewport);
    return (this.current = tab);
  }

  find(id: string): Tab {
    const tab = this.open.find((each) => each.id === id);
    if (tab) return tab;
    throw new ToolError(`There is no tab "${id}". Call browser_tabs for those that are open.`, { code: "no-tab" });
  }

  async close(tab: Tab, signal: AbortSignal): Promise<void> {
    await this.connection.browser.send("Target.closeTarget", { targetId: tab.id });
    if (!(await poll({ ...PATIENCE, signal }, async () => tab.channel.ended)))
      throw new ToolError(`The tab ${tab.id} has not closed.`, { code: "unresponsive" });
    if (tab === this.current) this.leaveClosed();
  }

  /** Goes from a current tab that has closed to the one that opened it, or else to the newest, if there is any. */
  leaveClosed(): Tab | undefined {
    const opener = this.current && this.#openers.get(this.current);
    const others = this.open.filter((tab) => tab !== this.current);
    return (this.current = others.find(({ id }) => id === opener) ?? others.at(-1));
  }

  async #attached(id: string): Promise<Tab> {
    const { browser } = this.connection;
    await poll(PATIENCE, async () => {
      // This fails at once for a tab that has closed again.
      await browser.send("Target.getTargetInfo", { targetId: id });
      return this.open.find((tab) => tab.id === id);
    });
    return this.find(id);
  }
}
