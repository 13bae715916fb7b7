import { type ReadOnlyContext, ToolError } from "toolwright/runtime";
import contentInPage from "../../generated/standalone/content.mjs";
import { checkedUrl } from "./addresses.js";
import type { Loaded } from "./in-page/content.in-page.js";
import type { Tab } from "./tab.js";
import { poll, within } from "./waiting.js";

const LOAD_MS = 30_000;

/** Goes to an address that the caller has checked, and waits for DOMContentLoaded. */
export function navigate(tab: Tab, url: string, signal: AbortSignal): Promise<Loaded> {
  return arrive(tab, url, () => load(tab, url, signal));
}

export type Step = "back" | "forward" | "reload";

/** Takes a step in the tab's history, to an address that could be opened directly. */
export async function traverse(
  tab: Tab,
  step: Step,
  ctx: Pick<ReadOnlyContext, "workspace" | "signal">,
): Promise<Loaded> {
  type History = { currentIndex: number; entries: { id: number; url: string }[] };
  const { currentIndex, entries } = await tab.channel.send<History>("Page.getNavigationHistory");
  const entry = entries[currentIndex + { back: -1, forward: 1, reload: 0 }[step]];
  if (!entry) throw new ToolError(`The tab has no page to go ${step} to.`, { code: "navigation-failed" });
  await checkedUrl(entry.url, ctx);
  return arrive(tab, entry.url, async () => {
    let outcome: "arrived" | "stayed" | undefined;
    const stops = [
      ...["Page.frameNavigated", "Page.navigatedWithinDocument"].map((event) =>
        tab.channel.on(event, () => (outcome = "arrived")),
      ),
      tab.channel.on<{ result: boolean }>("Page.javascriptDialogClosed", ({ result }) => {
        if (!result) outcome ??= "stayed";
      }),
    ];
    try {
      if (step === "reload") await tab.channel.send("Page.reload");
      else await tab.channel.send("Page.navigateToHistoryEntry", { entryId: entry.id });
      return await poll({ timeoutMs: LOAD_MS, signal: ctx.signal }, async () => {
        tab.throwIfBlocked();
        if (outcome === "stayed") throw failed(entry.url, "the question of whether to leave was dismissed");
        const loaded = outcome && !tab.isLeaving ? await tab.main.run(contentInPage.loadedDocument) : undefined;
        if (loaded?.url.startsWith("chrome-error:")) throw failed(entry.url, "the browser shows its error page");
        return loaded;
      });
    } finally {
      for (const stop of stops) stop();
    }
  });
}

async function arrive(tab: Tab, url: string, go: () => Promise<Loaded | undefined>): Promise<Loaded> {
  // Navigating is the cure for a crash, but not for a dialog that can be answered.
  tab.hasCrashed = false;
  tab.throwIfBlocked();
  const loaded = await within(LOAD_MS, go());
  if (loaded) return loaded;
  // While a navigation is pending, the page takes no commands.
  tab.channel.post("Page.stopLoading");
  throw failed(url, `it had not loaded after ${LOAD_MS / 1000} s, and was stopped. The tab keeps what arrived`);
}

async function load(tab: Tab, url: string, signal: AbortSignal): Promise<Loaded | undefined> {
  type Started = { errorText?: string; isDownload?: boolean };
  const { errorText, isDownload } = await tab.channel.send<Started>("Page.navigate", { url });
  if (isDownload) throw failed(url, "it is a download and not a page. To save it, give downloadTo", "download");
  if (errorText) throw failed(url, `${errorText}. Check the address, and that its server runs`);
  return poll({ timeoutMs: LOAD_MS, signal }, () => tab.main.run(contentInPage.loadedDocument));
}

export function describeLoaded({ url, title, status }: Loaded): string {
  return `navigated to ${url}${status ? ` (HTTP ${status})` : ""}${title && `\ntitle: ${title}`}`;
}

function failed(url: string, reason: string, cause?: "download"): ToolError {
  return new ToolError(`Could not navigate to ${url}: ${reason}.`, { code: "navigation-failed", cause });
}
