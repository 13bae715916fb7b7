// What all input has in common: it takes its turn, and afterwards the caller learns what it set off.
import { ToolError } from "toolwright/runtime";
import contentInPage from "../../generated/standalone/content.mjs";
import geometryInPage from "../../generated/standalone/geometry.mjs";
import { type Dialog, describeDialog, type Tab } from "./tab.js";
import { ignoreLostDocument, poll, within } from "./waiting.js";

const SETTLE_MS = 10_000;

export interface Aftermath {
  /** Where the page went, if it went anywhere. */
  navigatedTo?: string;
  dialog?: Dialog;
  tabClosed?: boolean;
}

/**
 * Runs `prepare`, and then the input that it returns. A dialog or a closed tab is a failure during the first, and a
 * result of the second.
 */
export function act(tab: Tab, signal: AbortSignal, prepare: () => Promise<() => Promise<void>>): Promise<Aftermath> {
  return tab.inTurn(async () => {
    const input = await prepare();
    const before = await tab.info();
    signal.throwIfAborted();
    tab.throwIfBlocked();
    tab.dismissed = undefined;
    const { documents } = tab;
    try {
      await input();
      await within(SETTLE_MS, settle(tab, documents, signal));
    } catch (error) {
      if (tab.channel.ended?.code === "tab-closed") return { tabClosed: true };
      if (!(error instanceof ToolError) || error.code !== "dialog-open") throw error;
    }
    const after = await tab.info().catch(() => undefined);
    if (!after) return { tabClosed: true };
    const dialog = tab.dialog ? { type: tab.dialog.type, message: tab.dialog.message } : tab.dismissed;
    return { navigatedTo: after.url === before.url ? undefined : after.url, dialog };
  });
}

/** Lets the page react, and follows it to a new document, so that the next call does not meet the old one. */
async function settle(tab: Tab, documentsBefore: number, signal: AbortSignal): Promise<void> {
  await tab.main.run(geometryInPage.nextPaint).catch(ignoreLostDocument);
  if (!tab.isLeaving && tab.documents === documentsBefore) return;
  await poll({ timeoutMs: SETTLE_MS, signal }, async () => {
    tab.throwIfBlocked();
    return tab.isLeaving ? undefined : tab.main.run(contentInPage.loadedDocument);
  });
}

export function describeAction(tab: Tab, done: string, { navigatedTo, dialog, tabClosed }: Aftermath): string {
  const { dialogTool } = tab.options;
  const fate = dialogTool ? `is open. Answer it with ${dialogTool}.` : "opened, and was dismissed.";
  const lines = [
    done,
    navigatedTo && `The page is now at ${navigatedTo}`,
    dialog && `The ${describeDialog(dialog)} ${fate}`,
    tabClosed && "The tab closed.",
  ];
  return lines.filter(Boolean).join("\n");
}
