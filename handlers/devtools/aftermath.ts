// What a call set off, as data and in words.
import { result, ToolError } from "toolwright/runtime";
import type { TabInfo } from "./offspring.js";
import { type Dialog, describeDialog, type Tab } from "./tab.js";

export interface DownloadReport {
  name: string;
  url: string;
  path?: string;
  bytes?: number;
  error?: string;
}

export interface Aftermath {
  /** Where the page went, if it went anywhere. */
  navigatedTo?: string;
  /** It has a new document at the same address. */
  reloaded?: boolean;
  dialog?: Dialog;
  earlierDialogs?: Dialog[];
  openedTabs?: TabInfo[];
  downloads?: DownloadReport[];
  fileChooser?: boolean;
  tabClosed?: boolean;
  /** The tab that has taken the place of a closed one. */
  currentTab?: TabInfo;
  /** What the call asked for and did not get, although its input took effect. */
  failure?: { code: string; message: string };
}

/** The result of a tool that did `done`. A failure tells all that happened too, so that the caller does not repeat it. */
export function report<Data extends Aftermath>(
  tab: Tab,
  done: string,
  { failure, ...data }: Data,
): ReturnType<typeof result<Omit<Data, "failure">>> {
  const content = [done, ...describeAftermath(tab, data)].join("\n");
  if (failure) throw new ToolError(`${content}\n${failure.message}`, { code: failure.code, data });
  return result({ content, data });
}

export function describeTab({ id, title, url }: TabInfo): string {
  return `${id} ${JSON.stringify(title)} ${url}`;
}

function describeAftermath(tab: Tab, aftermath: Aftermath): string[] {
  const { navigatedTo, reloaded, dialog, earlierDialogs = [], openedTabs = [], downloads = [] } = aftermath;
  const { dialogTool, tabAdvice } = tab.options;
  const fateOf = ({ accepted }: Dialog): string =>
    accepted === undefined && dialogTool
      ? `is open. Answer it with ${dialogTool}.`
      : `opened, and was ${accepted ? "accepted" : "dismissed"}.`;
  const lines = [
    navigatedTo && `The page is now at ${navigatedTo}`,
    reloaded && "The page loaded again.",
    ...[...earlierDialogs, dialog].map((each) => each && `The ${describeDialog(each)} ${fateOf(each)}`),
    dialog?.accepted === undefined &&
      !dialogTool &&
      /confirm|prompt/.test(dialog?.type ?? "") &&
      'To accept it, repeat the call with dialog: "accept".',
    ...openedTabs.map((opened) => `A new tab opened: ${describeTab(opened)}`),
    openedTabs.length > 0 && tabAdvice,
    ...downloads.map((download) => describeDownload(tab, download)),
    aftermath.fileChooser && "The page asked for a file, and got none. To give it one, click with upload.",
    aftermath.tabClosed && "The tab closed.",
    aftermath.currentTab && `The current tab is now ${describeTab(aftermath.currentTab)}`,
  ];
  return lines.filter((line) => typeof line === "string" && line !== "") as string[];
}

function describeDownload(tab: Tab, { name, url, path, bytes, error }: DownloadReport): string {
  if (path) return `downloaded ${path} (${bytes} bytes)`;
  const download = `The download of ${JSON.stringify(name)} from ${url}`;
  if (error) return `${download} failed. ${error}`;
  const fate = tab.options.downloads === "default" ? "was left to Chrome" : "was refused";
  return `${download} ${fate}. To save it in the workspace, give downloadTo.`;
}
