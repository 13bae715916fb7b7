import { ToolError } from "toolwright/runtime";
import contentInPage from "../../generated/standalone/content.mjs";
import type { Loaded } from "./in-page/content.in-page.js";
import type { Tab } from "./tab.js";
import { poll, within } from "./waiting.js";

const LOAD_MS = 30_000;

/** Goes to an address that the caller has checked, and waits for DOMContentLoaded. */
export async function navigate(tab: Tab, url: string, signal: AbortSignal): Promise<Loaded> {
  // Navigating is the cure for a crash, but not for a dialog that can be answered.
  tab.hasCrashed = false;
  tab.throwIfBlocked();
  const loaded = await within(LOAD_MS, load(tab, url, signal));
  if (loaded) return loaded;
  // While a navigation is pending, the page takes no commands.
  tab.channel.post("Page.stopLoading");
  throw failed(url, `it had not loaded after ${LOAD_MS / 1000} s, and was stopped. The tab keeps what arrived`);
}

async function load(tab: Tab, url: string, signal: AbortSignal): Promise<Loaded | undefined> {
  type Started = { errorText?: string; isDownload?: boolean };
  const { errorText, isDownload } = await tab.channel.send<Started>("Page.navigate", { url });
  if (isDownload) throw failed(url, "it is a download and not a page");
  if (errorText) throw failed(url, `${errorText}. Check the address, and that its server runs`);
  return poll({ timeoutMs: LOAD_MS, signal }, () => tab.main.run(contentInPage.loadedDocument));
}

export function describeLoaded({ url, title, status }: Loaded): string {
  return `navigated to ${url}${status ? ` (HTTP ${status})` : ""}${title && `\ntitle: ${title}`}`;
}

function failed(url: string, cause: string): ToolError {
  return new ToolError(`Could not navigate to ${url}: ${cause}.`, { code: "navigation-failed" });
}
