// A session's hold on the user's Chrome: one connection, and the tabs that tools have touched.
import { type ReadOnlyContext, ToolError } from "toolwright/runtime";
import { refuseOutsideFiles } from "../devtools/addresses.js";
import { type Connection, isRefusal } from "../devtools/connection.js";
import { Tab } from "../devtools/tab.js";
import { dial } from "./dial.js";

const SESSION_KEY = "toolwright.chrome";

type ChromeContext = Pick<ReadOnlyContext<{ chromeCdpUrl: string }>, "session" | "config" | "workspace">;

export interface Target {
  id: string;
  type: string;
  title: string;
  url: string;
}

export class AttachedChrome {
  #connection: Connection | undefined;
  #dialling: Promise<Connection> | undefined;
  #hasEnded = false;
  readonly #tabs = new Map<string, Tab>();
  readonly #attaching = new Map<string, Promise<Tab>>();

  static of({ session, config }: ChromeContext): AttachedChrome {
    const known = session.get<AttachedChrome>(SESSION_KEY);
    if (known) return known;
    const chrome = new AttachedChrome(config.chromeCdpUrl);
    session.set(SESSION_KEY, chrome);
    session.onEnd(() => chrome.#hangUp());
    return chrome;
  }

  private constructor(private readonly address: string) {}

  async send<Result>(method: string, params?: object): Promise<Result> {
    return (await this.#connect()).browser.send<Result>(method, params);
  }

  async targets(): Promise<Target[]> {
    type Listed = { targetInfos: (Omit<Target, "id"> & { targetId: string })[] };
    const { targetInfos } = await this.send<Listed>("Target.getTargets");
    const targets = targetInfos.map(({ targetId, type, title, url }) => ({ id: targetId, type, title, url }));
    return targets.toSorted((a, b) => Number(b.type === "page") - Number(a.type === "page"));
  }

  async requireTab(id: string): Promise<void> {
    const target = (await this.targets()).find((each) => each.id === id);
    if (!target) throw noTab(id);
    if (!["page", "webview", "app", "background_page"].includes(target.type)) {
      const message = `"${id}" is of the type ${target.type}. Give the id of a page from chrome_targets.`;
      throw new ToolError(message, { code: "not-a-tab" });
    }
  }

  /** The tab, whatever state its page is in. */
  async tab(id: string): Promise<Tab> {
    const known = this.#tabs.get(id);
    if (known && !known.channel.ended) return known;
    const attaching = this.#attaching.get(id) ?? this.#attach(id).finally(() => this.#attaching.delete(id));
    this.#attaching.set(id, attaching);
    return attaching;
  }

  async #attach(id: string): Promise<Tab> {
    for (const [each, { channel }] of this.#tabs) if (channel.ended) this.#tabs.delete(each);
    await this.requireTab(id);
    const tab = await Tab.attach(await this.#connect(), id, {
      dialogTool: "chrome_dialog",
      downloads: "default",
      findTab: (opened) => this.tab(opened),
      tabAdvice: "To work in it, give its id as targetId.",
    }).catch((error) => {
      throw isRefusal(error) ? noTab(id) : error;
    });
    this.#tabs.set(id, tab);
    return tab;
  }

  /** A lost connection is made again by the next call, which is how a session outlasts a restart of Chrome. */
  async #connect(): Promise<Connection> {
    if (this.#connection?.isOpen) return this.#connection;
    this.#dialling ??= dial(this.address).finally(() => (this.#dialling = undefined));
    this.#connection = await this.#dialling;
    if (this.#hasEnded) this.#hangUp();
    return this.#connection;
  }

  /** The browser and its tabs stay as they are. */
  #hangUp(): void {
    this.#hasEnded = true;
    this.#connection?.close();
  }
}

/** A tab whose page answers, and may be read. */
export async function readyTab(ctx: ChromeContext, id: string): Promise<Tab> {
  const tab = await AttachedChrome.of(ctx).tab(id);
  await tab.ready();
  await refuseOutsideFiles(tab, ctx);
  return tab;
}

export function describeTarget({ id, type, title, url }: Target): string {
  return `${id} ${type} ${JSON.stringify(title)} ${url}`;
}

function noTab(id: string): ToolError {
  const message = `There is no tab "${id}". It was closed, or Chrome has restarted. Call chrome_targets for those that are open.`;
  return new ToolError(message, { code: "tab-closed" });
}
