// What all input has in common: it takes its turn, and afterwards the caller learns what it set off.
import { ToolError, type Workspace } from "toolwright/runtime";
import contentInPage from "../../generated/standalone/content.mjs";
import geometryInPage from "../../generated/standalone/geometry.mjs";
import type { Aftermath, DownloadReport } from "./aftermath.js";
import type { Capture, Destination, Download } from "./downloads.js";
import { Offspring } from "./offspring.js";
import { shortened } from "./shortened.js";
import type { Answer, Tab } from "./tab.js";
import { FileChooser } from "./uploads.js";
import { ignoreLostDocument, type Patience, poll, within } from "./waiting.js";

const SETTLE_MS = 10_000;
/** A `data:` address holds the whole file. */
const MOST_URL_CHARACTERS = 2000;

/** What the caller expects of an action. Each is waited for, for up to `timeoutMs`. */
export interface ActionOptions extends Patience {
  answer?: Answer;
  destination?: Destination;
}

export interface ActionArguments {
  timeoutMs: number;
  dialog?: "accept" | "dismiss";
  promptText?: string;
  downloadTo?: string;
}

export interface ActionContext {
  signal: AbortSignal;
  workspace: Workspace;
}

/** Checks the arguments that all actions share, before anything is done. */
export async function actionOptions(input: ActionArguments, ctx: ActionContext): Promise<ActionOptions> {
  const { timeoutMs, dialog, promptText, downloadTo: folder } = input;
  const { signal, workspace } = ctx;
  if (promptText && !dialog) throw new ToolError('promptText needs dialog: "accept".', { code: "bad-value" });
  if (folder && (await workspace.stat(await workspace.resolveForWrite(folder)))?.isDirectory() === false)
    throw new ToolError(`downloadTo takes a folder, and "${folder}" is a file.`, { code: "bad-value" });
  const answer = dialog && { accept: dialog === "accept", promptText };
  return { timeoutMs, signal, answer, destination: folder ? { workspace, folder } : undefined };
}

/**
 * Runs `prepare`, and then the input that it returns. A dialog or a closed tab is a failure during the first, and a
 * result of the second.
 */
export function act(
  tab: Tab,
  options: ActionOptions,
  prepare: () => Promise<(chooser: FileChooser) => Promise<void>>,
): Promise<Aftermath> {
  return tab.inTurn(async () => {
    const input = await prepare();
    using chooser = await FileChooser.intercept(tab);
    options.signal.throwIfAborted();
    tab.throwIfBlocked();
    const aftermath = await follow(tab, options, () => input(chooser));
    return { ...aftermath, fileChooser: chooser.isUnanswered || undefined };
  });
}

/** Sends input, and follows the page to wherever that takes it. */
export async function follow(tab: Tab, options: ActionOptions, input: () => Promise<void>): Promise<Aftermath> {
  const before = await tab.info();
  const { documents } = tab;
  const unlessStopped = (error: unknown): void => {
    const isHeld = error instanceof ToolError && error.code === "dialog-open";
    if (!isHeld && tab.channel.ended?.code !== "tab-closed") throw error;
  };
  const settled = (): Promise<void> => within(SETTLE_MS, settle(tab, documents, options.signal)).catch(unlessStopped);
  const aftermath = await observe(tab, options, () => input().then(settled, unlessStopped));
  // The wait for a late dialog may have ended in a navigation.
  if (options.answer) await settled();
  const after = tab.channel.ended?.code === "tab-closed" ? undefined : await tab.info().catch(() => undefined);
  if (!after) return { ...aftermath, tabClosed: true };
  if (after.url !== before.url) return { navigatedTo: after.url, ...aftermath };
  return { reloaded: tab.documents > documents || undefined, ...aftermath };
}

/** Runs `work`, answers its dialogs, saves its downloads, and tells of those and of its new tabs. */
export async function observe(tab: Tab, options: ActionOptions, work: () => Promise<void>): Promise<Aftermath> {
  const { answer, destination, signal, timeoutMs } = options;
  const offspring = await Offspring.of(tab);
  const run = async (capture?: Capture): Promise<Aftermath> => {
    const answeredBefore = tab.answered.at(-1);
    using _expecting = offspring.expectTabs();
    if (answer) tab.answer = answer;
    try {
      await work();
      await poll(options, async () => {
        const isDue = (answer && tab.answered.at(-1) === answeredBefore) || capture?.begun.length === 0;
        return !isDue || tab.dialog || tab.channel.ended;
      });
    } finally {
      if (answer) tab.answer = undefined;
    }
    const openedTabs = await offspring.takeTabs(signal);
    await capture?.close({ timeoutMs: SETTLE_MS, signal });
    const downloads = await Promise.all(
      offspring.takeDownloads().map((download) => reportDownload(download, capture, options)),
    );
    const dialogs = tab.answered.splice(0);
    if (tab.dialog) dialogs.push({ type: tab.dialog.type, message: tab.dialog.message });
    const aftermath: Aftermath = {
      // One from before the call must not pass for its outcome.
      dialog: dialogs.at(-1) === answeredBefore ? undefined : dialogs.pop(),
      earlierDialogs: unlessEmpty(dialogs),
      openedTabs: unlessEmpty(openedTabs),
      downloads: unlessEmpty(downloads),
    };
    if (downloads.some(({ error }) => error))
      aftermath.failure = { code: "download-failed", message: "That file was not saved." };
    if (capture?.begun.length === 0) {
      const advice = "Raise timeoutMs if it is slow, or navigate with downloadTo to a file that the browser shows.";
      const message = tab.dialog
        ? `No download has started. Give downloadTo to ${tab.options.dialogTool}.`
        : `No download started within ${timeoutMs} ms. ${advice}`;
      aftermath.failure = { code: "no-download", message };
    }
    return aftermath;
  };
  return destination ? offspring.browserDownloads.capture((download) => offspring.owns(download), run) : run();
}

async function reportDownload(
  download: Download,
  capture: Capture | undefined,
  { destination, signal }: ActionOptions,
): Promise<DownloadReport> {
  const known = { name: download.suggestedFilename, url: shortened(download.url, MOST_URL_CHARACTERS) };
  if (!destination || !capture?.begun.includes(download)) return known;
  try {
    return { ...known, ...(await capture.save(download, destination, signal)) };
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    return { ...known, error: error.message };
  }
}

/** Lets the page react, and follows it to a new document, so that the next call does not meet the old one. */
async function settle(tab: Tab, documentsBefore: number, signal: AbortSignal): Promise<void> {
  const stays = (): boolean => !tab.isLeaving && tab.documents === documentsBefore;
  await tab.main.run(geometryInPage.nextPaint).catch(ignoreLostDocument);
  await poll<unknown>({ timeoutMs: SETTLE_MS, signal }, async () => {
    tab.throwIfBlocked();
    if (tab.channel.ended) throw tab.channel.ended;
    if (stays() && (await tab.main.run(contentInPage.isClosing))) return undefined;
    if (stays()) return true;
    return tab.isLeaving ? undefined : tab.main.run(contentInPage.loadedDocument);
  });
}

function unlessEmpty<T>(items: T[]): T[] | undefined {
  return items.length > 0 ? items : undefined;
}
